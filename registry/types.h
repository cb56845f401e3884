// Classes of PtxType, the types that modifiers name, and the bits of a number in a given type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "warpsmith/registry.h"

namespace warpsmith::registry {

bool is_pointer(PtxType type);
bool is_untyped(PtxType type);  ///< b8 to b128.
bool is_signed(PtxType type);
bool is_integer(PtxType type);  ///< Signed, unsigned or untyped.
bool is_float(PtxType type);
/// The `b`, `u` or `s` type of a width.
PtxType integer_type(char letter, int bits);

/// PTX's rule for a register of type `given` in a place of type `wanted`: the same width, and floating point
/// never mistaken for an integer. A pointer is a 64-bit integer.
bool compatible(PtxType given, PtxType wanted);

struct NamedType {
  PtxType carrier;  ///< The register that holds it.
  int bits;         ///< Of one element, which may be far narrower.
  /// PTX has no register type or literal of its own for it, so only untyped registers hold it.
  bool raw = false;
};
std::optional<NamedType> type_named_by(std::string_view modifier);
/// The pointer type of a state-space modifier.
std::optional<PtxType> space_named_by(std::string_view modifier);

/// A literal of the host program.
struct Number {
  enum class Kind { integer, binary32, binary64 };

  Kind kind = Kind::integer;
  std::uint64_t bits = 0;
  bool negative = false;  ///< Tells a negative integer from a large one.

  std::string text() const;
  /// Its bits as a `type`; nothing if it is out of range, or a fraction where an integer belongs.
  std::optional<std::uint64_t> encode(PtxType type) const;
};

}  // namespace warpsmith::registry
