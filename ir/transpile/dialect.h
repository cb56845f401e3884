// How the transpiler writes names, literals and statements, in C++ or in Python.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "ir/constants.h"
#include "warpsmith/ptx.h"

namespace warpsmith::ptx {

/// All that differs between the two languages, but for the frame of the file. Lists come between commas.
class Dialect {
 public:
  explicit Dialect(Language language = Language::cpp) : python_(language == Language::python) {}

  bool is_python() const { return python_; }
  std::string_view either(std::string_view cpp, std::string_view python) const {
    return python_ ? python : cpp;
  }

  /// Whether a program may give a function of its own this name.
  bool is_function_name(std::string_view name) const;

  /// "Operand::sink", or "Operand.sink".
  std::string member(std::string_view scope, std::string_view name) const;
  std::string type(std::string_view type) const { return member("Type", type); }
  std::string integer_type(char sign, int bits) const;
  std::string list(std::string_view items) const;
  std::string vector(std::string_view items) const;
  /// The further arguments of a call that takes any number of operands.
  std::string variadic(std::string_view items) const;

  /// An operand with exactly the literal's value. `floating` says that its place is of floating point.
  std::string literal(const Literal& literal, bool floating) const;
  /// The same as a builder::Value.
  std::string constant(std::string_view type, const Literal& literal) const;

  std::string statement(std::string_view expression) const;
  std::string declaration(std::string_view type, std::string_view name, std::string_view value) const;
  /// Statements whose declarations stay among them.
  std::string scope(const std::string& statements) const;
  std::string when(std::string_view condition, const std::string& statements) const;

 private:
  bool python_;
};

/// Indents every line but the first.
std::string indented(std::string_view code, std::string_view indent);

/// The bits that a literal has as an element of a type such as "u16" or "f64", if it can be one.
std::optional<std::uint64_t> literal_bits(const Literal& literal, std::string_view type);

/// Text that is safe inside a line comment.
std::string comment_text(std::string_view text);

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
