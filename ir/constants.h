// The values of literals and of constant expressions.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "warpsmith/ptx.h"

namespace warpsmith::ptx {

struct Literal {
  enum class Type { integer, binary32, binary64 };

  Type type;
  std::uint64_t bits;  ///< Two's complement for a negative integer.
  bool is_unsigned = false;
  bool hexadecimal = false;

  /// Also for an unsigned value such as `~15`, which an instruction cuts to its width like a negative one.
  bool negative() const { return type == Type::integer && bits >> 63 != 0; }
};

/// The value of a number, or of an expression of numbers, by PTX's rules. Nothing for any other node, and
/// for what ptxas refuses, such as a division by zero.
std::optional<Literal> evaluate(Node node);

/// The value of a constant integer that is not negative.
std::optional<std::uint64_t> whole_number(Node node);

/// `name`, or `name` with a constant added.
struct Displaced {
  Node base;
  std::int64_t offset = 0;
};

/// Reads `name`, `name+4*2` or `name-8`, with or without brackets around it. Nothing if the offset is no
/// constant integer. Any other operand is its own base.
std::optional<Displaced> displaced(Node node);

}  // namespace warpsmith::ptx
