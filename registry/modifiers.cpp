#include "registry/modifiers.h"

#include <charconv>

#include "registry/text.h"
#include "warpsmith/detail/names.h"

namespace warpsmith::registry {
namespace {

/// The number at the start of the text.
int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

bool has_any(std::string_view spelling, const char* alternatives) {
  while (!spelling.empty()) {
    if (detail::group_length(alternatives, spelling) != 0) return true;
    spelling.remove_prefix(std::min(opcode_of(spelling).size() + 1, spelling.size()));
  }
  return false;
}

Modifiers::Modifiers(std::string_view spelling) : spelling_(spelling) {
  for (const std::string_view word : split(spelling, '.')) {
    const int number = leading_number(word.substr(1));
    if (const auto type = type_named_by(word)) {
      types_.push_back(*type);
    } else if (space_named_by(word) || word.starts_with("param")) {
      spaces_.push_back(word);
    } else if (number > 0 && word[0] == 'v') {
      lanes_ = number;
    } else if (number > 0 && word[0] == 'x') {
      repeats_ = number;
    } else if (number > 0 && word[0] == 'm') {
      m_ = number;
      n_ = leading_number(word.substr(word.find('n') + 1));
      k_ = leading_number(word.substr(word.find('k') + 1));
    } else if (has_any(word, "<dimensions>|a1d|a2d|2dms|a2dms")) {
      dimensions_ = word[0] == 'a' ? number : leading_number(word);
    } else if (word.starts_with("sp::")) {
      kept_ = leading_number(word.substr(4));
      dense_ = leading_number(word.substr(word.rfind(':') + 1));
    }
  }
}

std::optional<PtxType> Modifiers::space(std::size_t index) const {
  return index < spaces_.size() ? space_named_by(spaces_[index]) : PtxType::ptr;
}

NamedType Modifiers::element_of(char matrix) const {
  if (types_.size() == 1 || matrix == 'D') return types_.at(0);
  // wmma.mma of half precision names only D and C.
  if (types_.size() == 2) return matrix == 'C' ? types_[1] : NamedType{PtxType::f16, 16};
  return types_.at(matrix - 'A' + 1);
}

void Modifiers::size_fragment(char matrix, Slot& slot) const {
  NamedType element = element_of(matrix);
  const bool accumulator = matrix == 'C' || matrix == 'D';
  if (!accumulator && has("kind::mxf4|kind::mxf4nvf4")) element.bits = 4;
  const bool sparse = has("sp|sp::ordered_metadata");
  const int elements = accumulator ? m_ * n_ : matrix == 'A' ? m_ * k_ / (sparse ? 2 : 1) : k_ * n_;
  // The half-precision m8n8k4 is four products, each on a quarter of the warp.
  const int threads = has("wgmma") ? 128 : !has("wmma|f64") && has("m8n8k4") ? 8 : 32;
  slot.type = element.bits >= 32                ? element.carrier
              : element.carrier == PtxType::f16 ? PtxType::f16x2
                                                : PtxType::b32;
  slot.raw = element.raw;
  slot.takes_literal = element.bits >= 32;
  slot.integral = is_integer(element.carrier);
  slot.exact_literal = true;
  slot.count = elements * element.bits / threads / bit_width(slot.type);
  if (has("wmma") && !accumulator && element.carrier == PtxType::f16) slot.count = 8;
}

}  // namespace warpsmith::registry
