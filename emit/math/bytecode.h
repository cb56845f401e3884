// A graph as a flat list of instructions, for the interpreter. Regions and loops have become selects and
// jumps, as they do in compiled code, and subroutines are inline.
#pragma once

#include "emit/trace/graph.h"

namespace warpsmith::emit {

/// From 0 up, a register has one word for each point of a batch. Below 0 lie the words that all points
/// share: the slots of the parameter block, and before those the constants.
using Register = std::int32_t;

/// What an instruction does is its operation and the type of its first operand. A conversion goes by that
/// alone, since there are two formats; `to_real`, `from_bits` and `gather` go by the type of their result.
constexpr std::uint16_t opcode(Op op, Type type) { return std::uint16_t(int(op) * 8 + int(type)); }

/// Jumps if the mask holds for no point.
inline constexpr std::uint16_t skip_opcode = opcode(Op::region, Type::mask);
/// Counts a round in its result, and jumps if the mask holds for some point and the count is below the
/// second operand.
inline constexpr std::uint16_t repeat_opcode = opcode(Op::loop, Type::mask);
inline constexpr std::uint16_t copy_opcode = opcode(Op::carried, Type::word);

struct Instruction {
  std::uint16_t opcode;
  /// As in the graph: a native Function, whose cosine goes to the register after the result, or whether a
  /// table is paged.
  std::uint16_t immediate = 0;
  /// Where a jump goes.
  std::int32_t target = 0;
  Register result = 0;
  std::array<Register, 3> operands = {};
};

struct Bytecode {
  explicit Bytecode(const Graph& graph);

  std::vector<Instruction> instructions;
  std::vector<std::uint64_t> constants;
  /// The inputs are the first registers.
  int input_count, slot_count, register_count;
  std::vector<Register> outputs;
  /// The register of each node of the graph. That of a region is its condition.
  std::vector<Register> places;
};

}  // namespace warpsmith::emit
