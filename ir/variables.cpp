#include "ir/variables.h"

#include <algorithm>

#include "ir/instructions.h"
#include "ir/symbols.h"

namespace warpsmith::ptx {

int type_bits(std::string_view type) {
  if (is_among(type, "b32 u32 s32 f32 f16x2 bf16x2")) return 32;
  if (is_among(type, "b64 u64 s64 f64")) return 64;
  if (is_among(type, "b16 u16 s16 f16 bf16")) return 16;
  if (is_among(type, "b8 u8 s8")) return 8;
  if (type == "b128") return 128;
  return type == "pred" ? 1 : 0;
}

Layout layout_of(Node variable, Node declarator) {
  Layout layout;
  std::uint64_t lanes = 1;
  for (const Node part : variable.children()) {
    // After .ptr, the alignment is that of what the pointer points to.
    if (part.is(Kind::declarator) || part.text() == ".ptr") break;
    if (!part.is(Kind::keyword)) continue;
    const std::string_view word = part.text().substr(1);
    if (word == "align") layout.alignment = integer_value(part.next_sibling().text()).value_or(1);
    if (is_among(word, "v2 v4 v8")) lanes = word[1] - '0';
    if (type_bits(word) != 0) layout.type = word;
  }
  std::uint64_t bytes = lanes * (type_bits(layout.type) / 8);
  layout.alignment = std::max({layout.alignment, bytes, std::uint64_t{1}});
  for (const Node part : declarator.children()) {
    if (!part.is(Kind::extent) && !part.is(Kind::count)) continue;
    const std::optional<std::uint64_t> extent = integer_value(part.children()[0].text());
    if (!extent || __builtin_mul_overflow(bytes, *extent, &bytes)) return layout;
  }
  layout.bytes = bytes;
  return layout;
}

}  // namespace warpsmith::ptx
