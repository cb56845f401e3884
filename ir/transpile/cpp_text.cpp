#include "ir/transpile/cpp_text.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "ir/lexer.h"
#include "ir/symbols.h"

namespace warpsmith::ptx {
namespace {

template <class Float, class Bits>
std::string cpp_float(Bits bits, std::string_view type, std::string_view suffix) {
  const auto value = std::bit_cast<Float>(bits);
  if (!std::isfinite(value))
    return fmt::format("std::bit_cast<{}>(std::uint{}_t{{{:#x}}})", type, 8 * sizeof bits, bits);
  std::string text = fmt::format("{}", value);  // The shortest digits that read back exactly.
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text.append(suffix);
}

}  // namespace

std::optional<Literal> read_literal(std::string_view text) {
  using enum Literal::Type;
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const char mark = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
  if (const std::optional<std::uint64_t> value = integer_value(text)) {
    return Literal{integer, negative ? 0 - *value : *value, negative, mark == 'x'};
  }
  const auto whole = [&](std::from_chars_result result) {
    return result.ec == std::errc() && result.ptr == text.end();
  };
  if (mark == 'f' || mark == 'd') {
    const size_t digits = mark == 'f' ? 8 : 16;
    std::uint64_t bits = 0;
    if (text.size() != 2 + digits || !whole(std::from_chars(text.begin() + 2, text.end(), bits, 16)))
      return std::nullopt;
    return Literal{mark == 'f' ? binary32 : binary64, bits ^ std::uint64_t{negative} << (4 * digits - 1),
                   negative, true};
  }
  double value = 0;
  if (text.find_first_of(".eE") == std::string_view::npos ||
      !whole(std::from_chars(text.begin(), text.end(), value))) {
    return std::nullopt;
  }
  return Literal{binary64, std::bit_cast<std::uint64_t>(negative ? -value : value), negative, false};
}

std::string cpp_literal(const Literal& literal) {
  if (literal.type == Literal::Type::binary32)
    return cpp_float<float>(static_cast<std::uint32_t>(literal.bits), "float", "f");
  if (literal.type == Literal::Type::binary64) return cpp_float<double>(literal.bits, "double", "");
  const auto value = static_cast<std::int64_t>(literal.bits);
  // The least 64-bit integer has no decimal literal in C++.
  if (literal.negative && value != INT64_MIN) return std::to_string(value);
  return literal.hexadecimal || value < 0 ? fmt::format("{:#x}", literal.bits) : std::to_string(value);
}

std::optional<std::uint64_t> literal_bits(const Literal& literal, std::string_view type) {
  using enum Literal::Type;
  if (type == "f32" && literal.type == binary64) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(literal.bits)));
  }
  const bool fits = literal.type == binary32   ? type == "f32" || type == "b32"
                    : literal.type == binary64 ? type == "f64" || type == "b64"
                                               : type.find('f') == std::string_view::npos && type != "b128";
  return fits ? std::optional(literal.bits) : std::nullopt;
}

std::string cpp_type(std::string_view type) { return "Type::" + std::string(type); }

std::string cpp_comment(std::string_view text) {
  std::string comment(text);
  for (char& c : comment) {
    if (c < ' ' || c > '~' || c == '\\') c = '_';
  }
  return comment;
}

std::string Identifiers::make(std::string_view prefix, std::string_view ptx_name, std::string_view suffix) {
  constexpr size_t max_length = 40;  // Mangled names run to kilobytes.
  std::string stem(prefix);
  for (const char c : ptx_name.substr(0, max_length)) {
    if (c != '_' && c != '$' && lex::is_word(c)) {
      stem += c;
    } else if (!stem.empty() && stem.back() != '_') {
      stem += '_';
    }
  }
  if (stem.empty() || lex::has(stem[0], lex::digit)) stem.insert(0, "n");
  if (stem.back() == '_') stem.pop_back();
  stem += suffix;
  std::string name = stem;
  while ((outer_ && outer_->taken_.contains(name)) || !taken_.insert(name).second) {
    name = fmt::format("{}_{}", stem, ++repeats_[stem] + 1);
  }
  return name;
}

}  // namespace warpsmith::ptx
