// What a trace records: straight-line SSA with structured regions and loops.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace warpsmith::emit {

/// The first three are in the order of Format.
enum class Type : std::uint8_t { f64, f32, ds, word, mask, none };

enum class Op : std::uint8_t {
  input,     ///< Column `immediate`.
  constant,  ///< `immediate` holds the bits of a double, a word, or 0 or 1.
  slot,      ///< Slot `immediate` of the parameter block.
  add,
  subtract,
  multiply,
  divide,
  fma,
  negate,
  abs,
  copysign,
  sqrt,
  floor,
  rint,
  convert,
  less,
  less_equal,
  equal,
  not_equal,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  shift_right_signed,
  rotate_right,
  multiply_high,
  select,
  to_word,
  to_real,
  to_bits,
  from_bits,
  gather,      ///< (address slot, last index slot, index). `immediate` is 1 for a paged table.
  call,        ///< The native Function `immediate`. Of sincos, the sine.
  subroutine,  ///< The same from our own library, in rare code: see subroutine.h.
  cosine,      ///< (call or subroutine of sincos).

  region,      ///< (condition). `immediate` is a Frequency.
  loop,        ///< `immediate` is the most rounds.
  carried,     ///< (loop, first value, next value). The only node with an operand that comes after it.
  end,         ///< (region), or (loop, whether to go on).
  result,      ///< (end, value inside, value before) of a region; (end, carried) of a loop.
  unfinished,  ///< (end of a loop).
};

/// How often a region runs. A fallback is off the hot path, but may serve every point of a call.
enum class Frequency : std::uint8_t { usual, fallback, rare };

/// The functions of the native math libraries.
enum class Function : std::uint8_t {
  sincos,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  sinh,
  cosh,
  tanh,
  asinh,
  atanh,
  exp,
  expm1,
  log,
  log1p,
  pow,
  cbrt,
  hypot,
};

struct FunctionFacts {
  const char* name;
  int cost;  ///< About how many fp64 instructions libdevice spends on it.
};
const FunctionFacts& facts(Function function);

using NodeId = std::int32_t;
inline constexpr NodeId no_node = -1;

/// The NaN that `unspecified` gives.
inline constexpr std::uint64_t unspecified_bits = 0x7ffc'0000'0000'0000;

struct Node {
  Op op;
  Type type;
  std::array<NodeId, 3> operands = {no_node, no_node, no_node};
  std::uint64_t immediate = 0;

  /// A leaf is the same for every point and belongs to no region.
  bool is_leaf() const { return op == Op::constant || op == Op::slot; }
  bool is_unspecified() const {
    return op == Op::constant && type == Type::f64 && immediate == unspecified_bits;
  }
  /// A dependent gets its value when its first operand is computed.
  bool is_dependent() const {
    return op == Op::carried || op == Op::end || op == Op::result || op == Op::unfinished || op == Op::cosine;
  }
  bool operator==(const Node&) const = default;
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<NodeId> outputs;
  int input_count = 0;
  int slot_count = 0;
  std::set<std::string> functions;
  /// All of the above that shapes the code, as bytes.
  std::string structure;
};

/// The dependents of each node: of a region or loop, its carried variables and then its end; of an end, its
/// results; of sincos, its cosine.
std::vector<std::vector<NodeId>> dependents(const Graph& graph);

std::string serialize(const std::vector<Node>& nodes, const std::vector<NodeId>& outputs);

}  // namespace warpsmith::emit
