#include "ir/transpile/dialect.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/instructions.h"
#include "ir/lexer.h"

namespace warpsmith::ptx {
namespace {

template <class Float>
std::string digits(Float value) {
  std::string text = fmt::format("{}", value);  // The shortest that read back exactly.
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

bool is_single(const Literal& literal) { return literal.type == Literal::Type::binary32; }
bool is_float(const Literal& literal) { return literal.type != Literal::Type::integer; }

double float_value(const Literal& literal) {
  return is_single(literal) ? std::bit_cast<float>(static_cast<std::uint32_t>(literal.bits))
                            : std::bit_cast<double>(literal.bits);
}

std::string cpp_float(const Literal& literal) {
  const double value = float_value(literal);
  if (std::isfinite(value))
    return is_single(literal) ? digits(static_cast<float>(value)) + "f" : digits(value);
  return fmt::format("std::bit_cast<{}>(std::uint{}_t{{{:#x}}})", is_single(literal) ? "float" : "double",
                     is_single(literal) ? 32 : 64, literal.bits);
}

std::string integer(const Literal& literal) {
  const auto value = static_cast<std::int64_t>(literal.bits);
  // The least 64-bit integer has no decimal literal in C++.
  if (literal.negative() && value >= (literal.is_unsigned ? INT32_MIN : INT64_MIN + 1))
    return std::to_string(value);
  return literal.hexadecimal || value < 0 ? fmt::format("{:#x}", literal.bits) : std::to_string(value);
}

}  // namespace

std::string Dialect::member(std::string_view scope, std::string_view name) const {
  return fmt::format("{}{}{}", scope, either("::", "."), name);
}

std::string Dialect::integer_type(char sign, int bits) const {
  return type(fmt::format("{}{}", sign == 's' ? 's' : 'u', bits));
}

std::string Dialect::list(std::string_view items) const {
  return fmt::format("{}{}{}", either("{", "["), items, either("}", "]"));
}

std::string Dialect::vector(std::string_view items) const {
  return python_ ? list(items) : fmt::format("Operand::vector({})", list(items));
}

std::string Dialect::variadic(std::string_view items) const {
  if (!python_) return ", " + list(items);
  return items.empty() ? "" : fmt::format(", {}", items);
}

std::string Dialect::literal(const Literal& literal, bool floating) const {
  if (!is_float(literal)) return integer(literal);
  if (!python_) return cpp_float(literal);
  // Python's numbers are doubles, and it has no way to write a NaN's payload.
  const double value = float_value(literal);
  if (std::isnan(value) || (is_single(literal) && !floating)) {
    return constant(is_single(literal) ? "f32" : "f64", literal);
  }
  return std::isinf(value) ? fmt::format("float(\"{}\")", value) : digits(value);
}

std::string Dialect::constant(std::string_view type, const Literal& literal) const {
  if (python_ && is_float(literal) && (type[0] == 'b' || std::isnan(float_value(literal)))) {
    return fmt::format("fn.constant(Type.b{}, {:#x}).view(Type.{})", is_single(literal) ? 32 : 64,
                       literal.bits, type);
  }
  return fmt::format("fn.constant({}, {})", this->type(type), this->literal(literal, true));
}

std::string Dialect::statement(std::string_view expression) const {
  return fmt::format("{}{}", expression, either(";", ""));
}

std::string Dialect::declaration(std::string_view type, std::string_view name, std::string_view value) const {
  return python_ ? fmt::format("{} = {}", name, value) : fmt::format("const {} {} = {};", type, name, value);
}

std::string Dialect::scope(const std::string& statements) const {
  if (python_) return statements;
  return statements.find('\n') == std::string::npos ? "{ " + statements + " }"
                                                    : "{\n  " + indented(statements, "  ") + "\n}";
}

std::string Dialect::when(std::string_view condition, const std::string& statements) const {
  return python_ ? fmt::format("with fn.when({}):\n    {}", condition, indented(statements, "    "))
                 : fmt::format("fn.when({}, [&] {});", condition, scope(statements));
}

std::string indented(std::string_view code, std::string_view indent) {
  std::string out;
  for (const char c : code) {
    out += c;
    if (c == '\n') out += indent;
  }
  return out;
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

std::string comment_text(std::string_view text) {
  std::string comment(text);
  for (char& c : comment) {
    if (c < ' ' || c > '~' || c == '\\') c = '_';
  }
  return comment;
}

bool Dialect::is_function_name(std::string_view name) const {
  constexpr std::string_view in_cpp =
      "main std warpsmith alignas alignof and and_eq asm auto bitand bitor bool break case catch char "
      "char8_t char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
      "consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum "
      "explicit export extern false float for friend goto if inline int long mutable namespace new "
      "noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast "
      "requires return short signed sizeof static static_assert static_cast struct switch template this "
      "thread_local throw true try typedef typeid typename union unsigned using virtual void volatile "
      "wchar_t while xor xor_eq";
  constexpr std::string_view in_python =
      "Linkage Module Operand Parameter Type bytes float range False None True and as assert async await "
      "break class continue def del elif else except finally for from global if import in is lambda "
      "nonlocal not or pass raise return try while with yield";
  const auto plain = [](char c) { return lex::is_word(c) && c != '$'; };
  return !name.empty() && !lex::has(name[0], lex::digit) && std::ranges::all_of(name, plain) &&
         !name.starts_with("__") && !is_among(name, either(in_cpp, in_python));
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
