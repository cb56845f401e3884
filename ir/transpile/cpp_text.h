// PTX names and literals as C++ text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace warpsmith::ptx {

struct Literal {
  enum class Type { integer, binary32, binary64 };

  Type type;
  std::uint64_t bits;  ///< Two's complement for a negative integer.
  bool negative;
  bool hexadecimal;
};

std::optional<Literal> read_literal(std::string_view text);
/// A C++ expression with exactly the literal's value.
std::string cpp_literal(const Literal& literal);
/// The bits that a literal has as an element of a type such as "u16" or "f64", if it can be one.
std::optional<std::uint64_t> literal_bits(const Literal& literal, std::string_view type);

/// "Type::b32" of "b32".
std::string cpp_type(std::string_view type);
/// Text that is safe inside a line comment.
std::string cpp_comment(std::string_view text);

/// Hands out distinct identifiers. An affix keeps each clear of keywords and macros.
class Identifiers {
 public:
  /// Also avoids those of `outer`.
  explicit Identifiers(const Identifiers* outer = nullptr) : outer_(outer) {}

  std::string make(std::string_view prefix, std::string_view ptx_name, std::string_view suffix);

 private:
  const Identifiers* outer_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> repeats_;
};

}  // namespace warpsmith::ptx
