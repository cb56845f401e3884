#include "emit/math/derivatives.h"

#include <algorithm>
#include <bit>

#include "base/fail.h"
#include "emit/math/own_math.h"
#include "emit/math/reciprocals.h"
#include "emit/trace/tracer.h"

namespace warpsmith::emit {
namespace {

/// A loop's slopes have settled when a round changes them by less than this share. The error that is left is
/// that times the iteration's rate of convergence, which is zero for Newton's method.
constexpr double settled_change = 0x1p-28;
constexpr int most_extra_rounds = 4;

bool is_zero(const Real& slope) { return slope.kind() == Value::Kind::literal && slope.quad() == 0; }

/// a·b + rest. A factor that is zero in the source records nothing, and makes no NaN of an infinity.
Real chain(const Real& a, const Real& b, const Real& rest = 0) {
  return is_zero(a) || is_zero(b) ? rest : fma(a, b, rest);
}

/// A function's value, and its partial derivatives.
struct Rule {
  Real value, by_first, by_second = 0;
};

// clang-format off
Rule rule(Function function, const Real& x, const Real& y) {
  switch (function) {
    case Function::sincos:
    case Function::sin:   { const SinCos both = sincos(x); return {both.sin, both.cos}; }
    case Function::cos:   { const SinCos both = sincos(x); return {both.cos, -both.sin}; }
    case Function::tan:   { const Real v = tan(x);    return {v, fma(v, v, 1)}; }
    case Function::exp:   { const Real v = exp(x);    return {v, v}; }
    case Function::cbrt:  { const Real v = cbrt(x);   return {v, 1 / (3 * square(v))}; }
    case Function::pow:   { const Real v = pow(x, y); return {v, y * v / x, v * log(x)}; }
    case Function::hypot: { const Real v = hypot(x, y), r = 1 / v;    return {v, x * r, y * r}; }
    case Function::atan2: { const Real r = 1 / fma(x, x, square(y)); return {atan2(x, y), y * r, -x * r}; }
    case Function::asin:  return {asin(x), 1 / sqrt(fma(-x, x, 1))};
    case Function::acos:  return {acos(x), -1 / sqrt(fma(-x, x, 1))};
    case Function::atan:  return {atan(x), 1 / fma(x, x, 1)};
    case Function::sinh:  return {sinh(x), cosh(x)};
    case Function::cosh:  return {cosh(x), sinh(x)};
    case Function::tanh:  return {tanh(x), 1 / square(cosh(x))};
    case Function::asinh: return {asinh(x), 1 / sqrt(fma(x, x, 1))};
    case Function::atanh: return {atanh(x), 1 / fma(-x, x, 1)};
    case Function::expm1: return {expm1(x), exp(x)};
    case Function::log:   return {log(x), 1 / x};
    case Function::log1p: return {log1p(x), 1 / (1 + x)};
  }
  fail<InternalError>("unknown special function");
}
// clang-format on

Rule fast_rule(Function function, const Real& x, const Real& y) {
  switch (function) {
    case Function::sincos:
    case Function::sin: {
      const SinCos both = fast::sincos(x);
      return {both.sin, both.cos};
    }
    case Function::cbrt: {
      const Real slope = square(fast::reciprocal_cbrt(x));
      return {x * slope, slope * (1. / 3)};
    }
    case Function::hypot: {
      const fast::Root root = fast::root(fma(x, x, square(y)));
      return {root.value, x * root.reciprocal, y * root.reciprocal};
    }
    case Function::atan2: {
      const Real r = fast::reciprocal(fma(x, x, square(y)));
      return {fast::atan2(x, y), y * r, -x * r};
    }
    case Function::log:
      return {fast::log_ratio(x, 1), fast::reciprocal(x)};
    default:
      return rule(function, x, y);
  }
}

/// The nodes that reach an output other than through a comparison or a word.
std::vector<bool> reach_outputs_smoothly(const Graph& graph) {
  std::vector<bool> reached(graph.nodes.size());
  for (std::vector<NodeId> pending = graph.outputs; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id == no_node || reached[id] || graph.nodes[id].type != Type::f64) continue;
    reached[id] = true;
    pending.insert(pending.end(), graph.nodes[id].operands.begin(), graph.nodes[id].operands.end());
  }
  return reached;
}

class Replay {
 public:
  Replay(const Body& body, std::span<const Real> inputs, int directions, const Real& scale, bool fast)
      : parameters_(body.parameters),
        nodes_(body.graph->nodes),
        users_(dependents(*body.graph)),
        inputs_(inputs),
        directions_(directions),
        fast_(fast),
        near_(scale * 0x1p-20),
        touching_(scale * 0x1p-44),
        shapes_slopes_(reach_outputs_smoothly(*body.graph)),
        held_(nodes_.size(), Held{{0, std::vector<Real>(directions)}}) {
    for (NodeId id = 0; id < std::ssize(nodes_); ++id) {
      if (nodes_[id].is_leaf()) leaf(nodes_[id], held_[id]);
    }
    run(0, static_cast<NodeId>(nodes_.size()));
  }

  Derivatives of(const std::vector<NodeId>& outputs) const {
    std::vector<Dual> duals(outputs.size());
    std::ranges::transform(outputs, duals.begin(), [&](NodeId id) { return held_[id].real; });
    return {duals, doubtful_};
  }

 private:
  /// What a node stands for. Its type says which member.
  struct Held {
    Dual real;
    Word word = {};
    Mask mask = {};
    /// Of a word that was made from the bits of a number that has slopes.
    bool hides_slopes = false;

    Value& value(Type type) {
      if (type == Type::word) return word;
      return type == Type::mask ? static_cast<Value&>(mask) : real.value;
    }
  };

  void leaf(const Node& node, Held& held) const {
    const bool literal = node.op == Op::constant;
    const std::uint64_t bits = literal ? node.immediate : parameters_.block[node.immediate];
    if (node.type == Type::f64) {
      held.real.value = literal ? std::bit_cast<double>(bits) : Real::uniform(std::bit_cast<double>(bits));
    } else if (node.type == Type::word) {
      held.word = literal ? bits : Word::uniform(bits);
    } else if (node.type == Type::mask) {
      held.mask = bits != 0;
    } else {
      fail<InternalError>("only fp64 can be differentiated");
    }
  }

  void run(NodeId first, NodeId last) {
    for (NodeId id = first; id < last; ++id) {
      const Node& node = nodes_[id];
      if (node.op == Op::region || node.op == Op::loop) {
        const NodeId end = users_[id].back();
        node.op == Op::loop ? loop(id, end) : guarded(id, end);
        id = end;
      } else if (node.op == Op::input) {
        held_[id].real.value = inputs_[node.immediate];
        if (node.immediate < std::uint64_t(directions_)) held_[id].real.slopes[node.immediate] = 1;
      } else if (node.op == Op::gather) {
        gather(node, held_[id]);
      } else if (node.op == Op::call || node.op == Op::subroutine) {
        call(id);
      } else if (!node.is_leaf() && !node.is_dependent()) {
        if (!is_fast(id) || !fast_operation(node, held_[id].real)) operation(node, held_[id]);
      }
      if (shapes_slopes_[id]) watch(nodes_[id]);
    }
  }

  /// A node that `watch` does not see keeps its exact arithmetic.
  bool is_fast(NodeId id) const { return fast_ && shapes_slopes_[id]; }

  /// Notes where the node is near its singularity, or beyond the range of its fast form.
  void watch(const Node& node) {
    const auto is = [&](Function function) {
      return (node.op == Op::call || node.op == Op::subroutine) && Function(node.immediate) == function;
    };
    const auto rate = [&](const Dual& argument) {
      Real sum = 0;
      for (int i = 0; i < std::min(directions_, 2); ++i) sum += abs(argument.slopes[i]);
      return sum;
    };
    const auto vanishes = [&](const Real& size, const Real& speed) {
      if (fast_) {
        doubtful_ |= !(size > chain(speed, near_, 1e-140));
      } else if (!is_zero(speed)) {
        doubtful_ |= size < speed * near_;
      }
    };
    if (node.operands[0] == no_node) return;
    const Dual &x = operand(node, 0), &y = operand(node, 1);
    if (node.op == Op::divide) vanishes(abs(y.value), rate(y));
    if (node.op == Op::sqrt) vanishes(fast_ ? x.value : abs(x.value), rate(x));
    if (fast_ && (is(Function::cbrt) || is(Function::log))) vanishes(x.value, 0);
    if (is(Function::hypot) || is(Function::atan2)) vanishes(abs(x.value) + abs(y.value), rate(x) + rate(y));
    if ((node.op == Op::abs || node.op == Op::copysign) && !is_zero(rate(x)))
      doubtful_ |= abs(x.value) < rate(x) * touching_;
  }

  const Dual& operand(const Node& node, int position) const {
    return held_[node.operands[node.operands[position] == no_node ? 0 : position]].real;
  }

  void gather(const Node& node, Held& held) {
    const Table& table = std::ranges::find(parameters_.tables, nodes_[node.operands[0]].immediate,
                                           &Parameters::TableSlot::slot)
                             ->table;
    const Word& index = held_[node.operands[2]].word;
    if (node.type == Type::word) {
      held.word = table.word(index);
    } else {
      held.real.value = table.real(index);
    }
  }

  void call(NodeId id) {
    const Dual &x = operand(nodes_[id], 0), &y = operand(nodes_[id], 1);
    const Rule found = (is_fast(id) ? fast_rule : rule)(Function(nodes_[id].immediate), x.value, y.value);
    const auto set = [&](NodeId result, const Rule& by) {
      Dual& dual = held_[result].real;
      dual.value = by.value;
      for (int i = 0; i < directions_; ++i) {
        dual.slopes[i] = chain(x.slopes[i], by.by_first, chain(y.slopes[i], by.by_second));
      }
    };
    set(id, found);
    for (const NodeId cosine : users_[id]) set(cosine, {found.by_first, -found.value});
  }

  /// False for an operation that has no fast form.
  bool fast_operation(const Node& node, Dual& result) const {
    const Dual &a = operand(node, 0), &b = operand(node, 1);
    // clang-format off
    switch (node.op) {
      case Op::negate:   result.value = -a.value; break;
      case Op::add:      result.value = a.value + b.value; break;
      case Op::subtract: result.value = a.value - b.value; break;
      case Op::multiply: result.value = chain(a.value, b.value); break;
      case Op::fma:      result.value = chain(a.value, b.value, operand(node, 2).value); break;
      case Op::divide:   result.value = chain(a.value, fast::reciprocal(b.value)); break;
      case Op::sqrt:     result.value = fast::root(a.value).value; break;
      default:           return false;
    }
    // clang-format on
    for (int i = 0; i < directions_; ++i) result.slopes[i] = slope(node, result.value, i);
    return true;
  }

  void operation(const Node& node, Held& held) {
    Tracer& tracer = Tracer::current();
    Node copy = node;
    for (NodeId& id : copy.operands) {
      if (id == no_node) continue;
      held.hides_slopes |= held_[id].hides_slopes && node.type != Type::mask;
      id = tracer.node(held_[id].value(nodes_[id].type), nodes_[id].type);
    }
    tracer.bind(held.value(node.type), tracer.add(copy));
    if (node.op == Op::to_bits) held.hides_slopes = !std::ranges::all_of(operand(node, 0).slopes, is_zero);
    if (node.type == Type::word || node.type == Type::mask) return;
    if (node.op == Op::from_bits && held.hides_slopes)
      fail<InternalError>("a formula that computes with the bits of a number cannot be differentiated");
    held.hides_slopes = false;
    for (int i = 0; i < directions_; ++i) held.real.slopes[i] = slope(node, held.real.value, i);
  }

  Real slope(const Node& node, const Real& value, int direction) const {
    const Real &a = operand(node, 0).value, &b = operand(node, 1).value;
    const Real &da = operand(node, 0).slopes[direction], &db = operand(node, 1).slopes[direction],
               &dc = operand(node, 2).slopes[direction];
    if (is_zero(da) && is_zero(db) && is_zero(dc)) return 0;
    // clang-format off
    switch (node.op) {
      case Op::convert:  return da;
      case Op::negate:   return -da;
      case Op::add:      return da + db;
      case Op::subtract: return is_zero(da) ? -db : da - db;
      case Op::multiply: return chain(da, b, chain(db, a));
      case Op::fma:      return chain(da, b, chain(db, a, dc));
      case Op::divide:   return chain(chain(db, -value, da), fast_ ? fast::reciprocal(b) : 1 / b);
      case Op::sqrt:     return da * (fast_ ? 0.5 * fast::root(a).reciprocal : 0.5 / value);
      case Op::abs:      return da * copysign(1, a);
      case Op::copysign: return chain(da, copysign(1, a) * copysign(1, b));
      case Op::select:   return select(held_[node.operands[0]].mask, db, dc);
      case Op::floor:
      case Op::rint:     return 0;
      default:           fail<InternalError>("operation {} cannot be differentiated", int(node.op));
    }
    // clang-format on
  }

  /// Adds a node's value and slopes to the variables of a region or a loop.
  void list(NodeId id, Variables& variables) {
    variables.emplace_back(held_[id].value(nodes_[id].type));
    if (nodes_[id].type != Type::f64) return;
    for (Real& slope : held_[id].real.slopes) variables.emplace_back(slope);
  }

  void guarded(NodeId id, NodeId end) {
    Variables variables = {doubtful_};
    for (const NodeId result : users_[end]) {
      held_[result] = held_[nodes_[result].operands[2]];
      list(result, variables);
    }
    region(Frequency(nodes_[id].immediate), held_[nodes_[id].operands[0]].mask, variables, [&] {
      run(id + 1, end);
      for (const NodeId result : users_[end]) held_[result] = held_[nodes_[result].operands[1]];
    });
  }

  void loop(NodeId id, NodeId end) {
    const std::span carried(users_[id].data(), users_[id].size() - 1);
    Variables variables = {doubtful_};
    for (const NodeId variable : carried) {
      held_[variable] = held_[nodes_[variable].operands[1]];
      list(variable, variables);
    }
    const auto round = [&] {
      run(id + 1, end);
      std::vector<Held> next;
      for (const NodeId variable : carried) next.push_back(held_[nodes_[variable].operands[2]]);
      Mask again = held_[nodes_[end].operands[1]].mask;
      for (std::size_t i = 0; i < next.size(); ++i) held_[carried[i]] = next[i];
      return again;
    };
    const int limit = static_cast<int>(nodes_[id].immediate);
    const bool searches =
        std::ranges::any_of(carried, [&](NodeId each) { return nodes_[each].type == Type::word; });
    const Mask unfinished =
        searches ? iterate(limit, variables, round) : converge(limit, carried, variables, round);
    for (const NodeId user : users_[end]) {
      if (nodes_[user].op == Op::result) held_[user] = held_[nodes_[user].operands[1]];
      if (nodes_[user].op == Op::unfinished) held_[user].mask = unfinished;
    }
  }

  /// Like iterate, but a point whose values are final keeps them, and goes on until its slopes are too.
  Mask converge(int limit, std::span<const NodeId> carried, Variables variables,
                const std::function<Mask()>& round) {
    Mask unfinished = true;
    Word rounds_left = limit, extra_rounds = 0;
    variables.insert(variables.end(), {unfinished, rounds_left, extra_rounds});
    iterate(limit + most_extra_rounds, variables, [&] {
      std::vector<Held> before;
      for (const NodeId variable : carried) before.push_back(held_[variable]);
      const Mask moving = unfinished & (rounds_left > 0), again = round();
      std::vector<Real> change(directions_), size(directions_);
      for (std::size_t v = 0; v < carried.size(); ++v) {
        Held& held = held_[carried[v]];
        held.mask = (moving & held.mask) | (before[v].mask & !moving);
        held.real.value = select(moving, held.real.value, before[v].real.value);
        for (int i = 0; i < directions_; ++i) {
          change[i] += abs(held.real.slopes[i] - before[v].real.slopes[i]);
          size[i] += abs(held.real.slopes[i]);
        }
      }
      Mask unsettled = false;
      for (int i = 0; i < directions_; ++i) unsettled |= change[i] > settled_change * size[i];
      unfinished &= again | !moving;
      rounds_left = rounds_left - 1;
      extra_rounds = select_word(moving, 0, extra_rounds + 1);
      return (unfinished & (rounds_left > 0)) | (unsettled & (extra_rounds < most_extra_rounds));
    });
    return unfinished;
  }

  const Parameters& parameters_;
  const std::vector<Node>& nodes_;
  const std::vector<std::vector<NodeId>> users_;
  const std::span<const Real> inputs_;
  const int directions_;
  const bool fast_;
  const Real near_, touching_;
  const std::vector<bool> shapes_slopes_;
  std::vector<Held> held_;
  Mask doubtful_ = false;
};

}  // namespace

Derivatives differentiate(const Body& body, std::span<const Real> inputs, int directions, const Real& scale) {
  return Replay(body, inputs, directions, scale, false).of(body.graph->outputs);
}

Derivatives differentiate_fast(const Body& body, std::span<const Real> inputs, int directions,
                               const Real& scale) {
  return Replay(body, inputs, directions, scale, true).of(body.graph->outputs);
}

Derivatives differences(const PointFunction& function, std::span<const Real> inputs, int directions) {
  std::vector<Dual> outputs;
  for (const Real& value : function(inputs)) outputs.push_back({value, {}});
  for (int i = 0; i < directions; ++i) {
    // Half of the 113 bits go to the step, and half are left for the quotient.
    const Real distance = max(abs(inputs[0]) + abs(inputs[1]), 1) * 0x1p-56;
    std::vector<Real> moved(inputs.begin(), inputs.end());
    moved[i] = moved_inward(inputs[i], distance, distance);
    const std::vector<Real> results = function(moved);
    for (std::size_t k = 0; k < outputs.size(); ++k)
      outputs[k].slopes.push_back((results[k] - outputs[k].value) / (moved[i] - inputs[i]));
  }
  return {outputs};
}

Real moved_inward(const Real& x, const Real& distance, const Real& reach) {
  return fma(copysign(distance, x), select(abs(x) > reach, -1, 1), x);
}

}  // namespace warpsmith::emit
