// Fits the operands of a call to a signature, and writes the text of the instruction.
#pragma once

#include <span>

#include "registry/forms.h"
#include "registry/types.h"

namespace warpsmith::registry {

/// An operand as the registry sees it: its shape and types, without the values.
struct Argument {
  /// An `unknown` one, such as the name of a variable, fits anywhere in an instruction that is only checked.
  enum class Kind { value, number, vector, address, pair, negated, sink, special, part, unknown };

  Kind kind = Kind::value;
  PtxType type = PtxType::b32;  ///< Of a value.
  int leaf = -1;                ///< The caller's own number for a value.
  bool assignable = false;      ///< Whether a value can be a destination.
  Number number;                ///< Also the offset of an address.
  std::string text;             ///< The name of a special register; a selector.
  std::vector<Argument> parts;
};

/// One register or constant of an instruction.
struct Port {
  PtxType type;   ///< As the instruction takes it. A pointer is first cast to this state space.
  int leaf = -1;  ///< -1 for a constant, and for a result that the caller did not supply.
  PtxType given = type;
  std::uint64_t constant = 0;
  bool in_text = false;  ///< A constant that is written out, and so has no $N.
  int tied = -1;         ///< The output that shares its register.
  /// For the base of an address: the state space, and the offset that the text adds.
  std::optional<PtxType> space;
  std::int64_t offset = 0;
};

struct Binding {
  std::vector<Port> outputs;
  std::vector<Port> inputs;  ///< In the order of the operands, with each vector flattened.
  std::string text;
  std::string special;  ///< The special register that it reads, if any.
  bool plain = true;    ///< No negation, sink or selector: nothing that only inline asm can say.
  Floor floor;          ///< Of the signature, with these operands.
  std::string error;    ///< Empty if the operands fit.
  /// If the error is the type of a value: which value, and what would fit.
  std::optional<Port> mistyped;
};

enum class Style {
  expression,  ///< The arguments are the sources.
  statement,   ///< The destinations come first, and ld, st and cvt take wider registers.
  /// A statement as ptxas is to read it, so that nothing is converted, put in brackets or moved to a
  /// register.
  written,
};

/// Binds to the first signature that fits; else reports the error of the one that came closest.
Binding bind(std::string_view spelling, std::span<const Signature> signatures,
             std::span<const Argument> arguments, Style style);
/// Takes the operands as they are.
Binding bind_raw(std::string_view spelling, std::span<const Argument> destinations,
                 std::span<const Argument> sources);

/// LLVM's constraint letter for a register.
char constraint_of(PtxType type);

}  // namespace warpsmith::registry
