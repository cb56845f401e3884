#include "emit/math/interpret.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.h"
#include "emit/math/subroutine.h"

namespace warpsmith::emit {
namespace {

using Bits = std::uint64_t;

Bits bits(double x) { return std::bit_cast<Bits>(x); }
double real(Bits x) { return std::bit_cast<double>(x); }

// clang-format off
Bits on_reals(Op op, double a, double b, double c) {
  switch (op) {
    case Op::add:        return bits(a + b);
    case Op::subtract:   return bits(a - b);
    case Op::multiply:   return bits(a * b);
    case Op::divide:     return bits(a / b);
    case Op::fma:        return bits(std::fma(a, b, c));
    case Op::negate:     return bits(-a);
    case Op::abs:        return bits(std::abs(a));
    case Op::copysign:   return bits(std::copysign(a, b));
    case Op::sqrt:       return bits(std::sqrt(a));
    case Op::floor:      return bits(std::floor(a));
    case Op::rint:       return bits(std::rint(a));
    case Op::less:       return a < b;
    case Op::less_equal: return a <= b;
    case Op::equal:      return a == b;
    case Op::not_equal:  return a != b;
    case Op::to_word:    return std::abs(a) < 0x1p63 ? std::int64_t(a) : 0;
    case Op::to_bits:    return bits(a);
    default:             fail<InternalError>("operation {} cannot be interpreted", int(op));
  }
}

Bits on_words(Op op, Bits a, Bits b) {
  switch (op) {
    case Op::add:                return a + b;
    case Op::subtract:           return a - b;
    case Op::multiply:           return a * b;
    case Op::bit_and:            return a & b;
    case Op::bit_or:             return a | b;
    case Op::bit_xor:            return a ^ b;
    case Op::shift_left:         return a << b;
    case Op::shift_right:        return a >> b;
    case Op::shift_right_signed: return std::int64_t(a) >> b;
    case Op::rotate_right:       return std::rotr(a, int(b));
    case Op::multiply_high:      return (__int128(std::int64_t(a)) * std::int64_t(b)) >> 64;
    case Op::less:               return std::int64_t(a) < std::int64_t(b);
    case Op::equal:              return a == b;
    case Op::to_real:            return bits(double(std::int64_t(a)));
    case Op::from_bits:          return a;
    default:                     fail<InternalError>("operation {} cannot be interpreted", int(op));
  }
}
// clang-format on

class Interpreter {
 public:
  Interpreter(const Body& kernel, std::span<const double> inputs)
      : nodes_(kernel.graph->nodes), values_(nodes_.size()) {
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      const Node& node = nodes_[id];
      if (node.type == Type::f32 || node.type == Type::ds)
        fail<InternalError>("only fp64 can be interpreted");
      if (node.op == Op::input) values_[id] = bits(inputs[node.immediate]);
      if (node.op == Op::constant) values_[id] = node.immediate;
      if (node.op == Op::slot) values_[id] = kernel.parameters.block[node.immediate];
    }
    for (NodeId id = 0; id < std::ssize(nodes_);) id = step(id);
  }

  double operator[](NodeId id) const { return real(values_[id]); }

 private:
  Bits operand(const Node& node, int position) const {
    return node.operands[position] == no_node ? 0 : values_[node.operands[position]];
  }

  Bits result_of(const Node& call, int output) const {
    const std::array arguments = {real(operand(call, 0)), real(operand(call, 1))};
    return bits(interpret(subroutine(Function(call.immediate)), arguments)[output]);
  }

  /// Returns the node to go on with. A region's value is its condition, and a loop's the rounds that it has
  /// begun; an end takes on its region's condition, or its loop's wish to go on.
  NodeId step(NodeId id) {
    const Node& node = nodes_[id];
    const Bits a = operand(node, 0), b = operand(node, 1), c = operand(node, 2);
    Bits& value = values_[id];
    switch (node.op) {
      case Op::input:
      case Op::constant:
      case Op::slot:
        break;
      case Op::region:
        value = a;
        if (a) break;
        for (NodeId end = id;; ++end) {
          if (nodes_[end].op == Op::end && nodes_[end].operands[0] == id) return end;
        }
      case Op::loop:
        value = 1;
        break;
      case Op::carried:
        if (a == 1) value = b;
        break;
      case Op::end:
        value = nodes_[node.operands[0]].op == Op::region ? a : b;
        if (nodes_[node.operands[0]].op == Op::loop) return end_round(node.operands[0], id);
        break;
      case Op::result:
        value = node.operands[2] == no_node || a ? b : c;
        break;
      case Op::unfinished:
        value = a;
        break;
      case Op::select:
        value = a ? b : c;
        break;
      case Op::subroutine:
        value = result_of(node, 0);
        break;
      case Op::cosine:
        value = result_of(nodes_[node.operands[0]], 1);
        break;
      case Op::gather:
        value = reinterpret_cast<const Bits*>(a)[std::min(b, c)];
        break;
      default:
        value = nodes_[node.operands[0]].type == Type::f64 ? on_reals(node.op, real(a), real(b), real(c))
                                                           : on_words(node.op, a, b);
    }
    return id + 1;
  }

  NodeId end_round(NodeId loop, NodeId end) {
    std::vector<Bits> next;
    for (NodeId id = loop + 1; nodes_[id].op == Op::carried; ++id) next.push_back(operand(nodes_[id], 2));
    std::ranges::copy(next, values_.begin() + loop + 1);
    return values_[end] && ++values_[loop] <= nodes_[loop].immediate ? loop + 1 : end + 1;
  }

  const std::vector<Node>& nodes_;
  std::vector<Bits> values_;
};

}  // namespace

std::vector<double> interpret(const Body& kernel, std::span<const double> inputs) {
  const Interpreter values(kernel, inputs);
  std::vector<double> outputs(kernel.graph->outputs.size());
  std::ranges::transform(kernel.graph->outputs, outputs.begin(), [&](NodeId id) { return values[id]; });
  return outputs;
}

}  // namespace warpsmith::emit
