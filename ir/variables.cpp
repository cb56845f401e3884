#include "ir/variables.h"

#include <algorithm>

#include "ir/constants.h"
#include "ir/instructions.h"
#include "warpsmith/registry.h"

namespace warpsmith::ptx {

int type_bits(std::string_view type) {
  const std::optional<PtxType> known = parse_type(type);
  return known && !type.starts_with("ptr") ? bit_width(*known) : 0;
}

Layout layout_of(Node variable, Node declarator) {
  Layout layout;
  for (const Node part : variable.children()) {
    // After .ptr, the alignment is that of what the pointer points to.
    if (part.is(Kind::declarator) || part.text() == ".ptr") break;
    if (!part.is(Kind::keyword)) continue;
    const std::string_view word = part.text().substr(1);
    if (word == "align") layout.alignment = whole_number(part.next_sibling()).value_or(1);
    if (is_among(word, "v2 v4 v8")) layout.lanes = word[1] - '0';
    if (type_bits(word) != 0) layout.type = word;
  }
  std::uint64_t bytes = layout.lanes * (type_bits(layout.type) / 8);
  layout.alignment = std::max({layout.alignment, bytes, std::uint64_t{1}});
  for (const Node part : declarator.children()) {
    if (!part.is(Kind::extent) && !part.is(Kind::count)) continue;
    const std::optional<std::uint64_t> extent = whole_number(part.children()[0]);
    if (!extent || __builtin_mul_overflow(bytes, *extent, &bytes)) return layout;
  }
  layout.bytes = bytes;
  return layout;
}

}  // namespace warpsmith::ptx
