#include "emit/precision/economy.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <unordered_map>

#include "emit/math/interpret.h"
#include "emit/precision/savings.h"
#include "emit/trace/tracer.h"

namespace warpsmith::emit {
namespace {

/// Below this budget no series would lose a term, so the search for its variable's range is saved.
constexpr double least_budget_to_shorten = 3e-8;
/// What the roundings of doubles alone can put between two ways to a coordinate, in metres.
constexpr double rounding_metres = 1e-8;

/// Records a body's nodes again in the present trace, with savings.
class Replay {
 public:
  Replay(const Body& body, const Savings& savings, const std::vector<NodeId>& inputs)
      : body_(body), nodes_(body.graph->nodes), savings_(savings), inputs_(inputs), copies_(nodes_.size()) {
    tracer_.functions.insert(body.graph->functions.begin(), body.graph->functions.end());
    for (NodeId id = 0; id < std::ssize(nodes_); ++id) copies_[id] = copy(id);
    for (NodeId id = 0; id < std::ssize(nodes_); ++id) {
      if (nodes_[id].op == Op::carried) tracer_.nodes[copies_[id]].operands[2] = operand(id, 2);
    }
  }

  std::vector<NodeId> outputs() const {
    std::vector<NodeId> outputs = body_.graph->outputs;
    for (NodeId& output : outputs) output = copies_[output];
    if (divisors_fit_.is_varying()) outputs.back() = tracer_.node(held<Mask>(outputs.back()) & divisors_fit_);
    return outputs;
  }

 private:
  NodeId operand(NodeId id, int position) const {
    const NodeId original = nodes_[id].operands[position];
    return original == no_node ? no_node : copies_[original];
  }

  template <class Sort>
  Sort held(NodeId copy) const {
    Sort value;
    tracer_.bind(value, copy);
    return value;
  }

  const Table& table_of(const Node& gather) const {
    return std::ranges::find(body_.parameters.tables, nodes_[gather.operands[0]].immediate,
                             &Parameters::TableSlot::slot)
        ->table;
  }

  NodeId new_slot(double value, Type type) { return tracer_.node(Real::uniform(value), type); }

  /// What nothing reads in the end is dropped with all other dead code, such as a widened value whose users
  /// are all in fp32.
  NodeId copy(NodeId id) {
    Node node = nodes_[id];
    if (node.op == Op::input) return inputs_[node.immediate];
    if (node.op == Op::slot) {
      const std::uint64_t bits = body_.parameters.block[node.immediate];
      if (node.type == Type::word) return tracer_.node(Word::uniform(bits));
      const bool single = node.type == Type::f32;
      return new_slot(single ? std::bit_cast<float>(std::uint32_t(bits)) : std::bit_cast<double>(bits),
                      node.type);
    }
    if (savings_.narrow[id]) return tracer_.add({Op::convert, Type::f64, {in_fp32(id), no_node, no_node}});
    if (savings_.divisions.contains(id)) return short_division(id);
    for (int position = 0; position < (node.op == Op::carried ? 2 : 3); ++position)
      node.operands[position] = operand(id, position);
    put_coefficients(id, node);
    if (node.op == Op::gather)
      std::ranges::copy(tracer_.table_nodes(table_of(nodes_[id])), node.operands.begin());
    if (node.op == Op::region || node.op == Op::loop) return tracer_.open(node);
    if (node.op == Op::end) return tracer_.close(node.operands[1]);
    return node.op == Op::carried || node.op == Op::result ? tracer_.append(node) : tracer_.add(node);
  }

  void put_coefficients(NodeId id, Node& node) {
    const auto step = savings_.steps.find(id);
    if (step == savings_.steps.end()) return;
    if (step->second.leading) node.operands[0] = new_slot(*step->second.leading, node.type);
    node.operands[2] = new_slot(step->second.addend, node.type);
  }

  NodeId in_fp32(NodeId id) {
    if (const NodeId gather = gather_behind(*body_.graph, id); gather != no_node) {
      const auto [address, last] = tracer_.table_nodes(as_floats(table_of(nodes_[gather])));
      return tracer_.add({Op::gather, Type::f32, {address, last, operand(gather, 2)}});
    }
    Node node = nodes_[id];
    node.type = Type::f32;
    for (NodeId& each : node.operands) each = each == no_node ? no_node : as_float(each);
    put_coefficients(id, node);
    return tracer_.add(node);
  }

  NodeId as_float(NodeId id) {
    const Node& node = nodes_[id];
    if (node.type != Type::f64) return copies_[id];
    if (node.op == Op::constant) return tracer_.node(Real(leaf_value(body_, id)), Type::f32);
    if (node.op == Op::slot) return new_slot(leaf_value(body_, id), Type::f32);
    if (node.op == Op::negate && !savings_.narrow[id])
      return tracer_.add({Op::negate, Type::f32, {as_float(node.operands[0]), no_node, no_node}});
    // The tracer takes the float itself in place of a widened one.
    return tracer_.node(held<Real>(copies_[id]), Type::f32);
  }

  NodeId short_division(NodeId id) {
    const auto a = held<Real>(operand(id, 0)), b = held<Real>(operand(id, 1));
    Real reciprocal;
    {
      const UseFormat format(Format::fp32);
      reciprocal = 1 / b;
      divisors_fit_ &= (abs(reciprocal) < 0x1p100) & (abs(reciprocal) > 0x1p-100);
    }
    const NodeId dividend = nodes_[id].operands[0];
    const bool of_one = nodes_[dividend].op == Op::constant && leaf_value(body_, dividend) == 1;
    const Real rough = of_one ? reciprocal : a * reciprocal;
    return tracer_.node(fma(fma(-b, rough, a), reciprocal, rough));
  }

  const Table& as_floats(const Table& table) {
    if (const auto found = float_tables_.find(table.storage().get()); found != float_tables_.end())
      return found->second;
    const auto* doubles = static_cast<const double*>(table.storage().get());
    return float_tables_
        .try_emplace(table.storage().get(), std::vector<float>(doubles, doubles + table.size()))
        .first->second;
  }

  Tracer& tracer_ = Tracer::current();
  const Body& body_;
  const std::vector<Node>& nodes_;
  const Savings& savings_;
  const std::vector<NodeId>& inputs_;
  std::vector<NodeId> copies_;
  std::map<const void*, Table> float_tables_;
  Mask divisors_fit_ = true;
};

/// `compute` as a body of its own, from the variables to the variables and its mask. It leaves those
/// variables known that `compute` does, and the others are still to be bound.
Body trace_apart(const Variables& variables, const std::function<Mask()>& compute) {
  const Tracer& outer = Tracer::current();
  Tracer tracer(outer.requested);
  tracer.library = outer.library;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    Value& variable = variables[i];
    if (variable.is_varying())
      tracer.bind(variable,
                  tracer.append({.op = Op::input, .type = tracer.type_for(variable), .immediate = i}));
  }
  const Mask served = compute();
  std::vector<NodeId> outputs;
  for (const Value& variable : variables) outputs.push_back(tracer.node(variable));
  outputs.push_back(tracer.node(served));
  return tracer.finish(static_cast<int>(variables.size()), outputs);
}

Body with_savings(const Body& body, const Savings& savings) {
  Tracer tracer(Format::fp64);
  std::vector<NodeId> inputs(body.input_count());
  for (const Node& node : body.graph->nodes) {
    if (node.op == Op::input) inputs[node.immediate] = tracer.append(node);
  }
  return tracer.finish(body.input_count(), Replay(body, savings, inputs).outputs());
}

/// The columns of a body's outputs at points that the survey has not seen.
std::vector<std::vector<double>> outputs_at_check_points(const Body& body, const Leeway& leeway) {
  constexpr int first = 1000;
  std::vector<std::vector<double>> columns(body.input_count() + body.output_count());
  for (const InputBox& box : leeway.boxes) {
    for (int index = first; index < first + (leeway.singular ? 1024 : 32); ++index) {
      std::vector<double> point = as_inputs(body, spread_point(box, index));
      point.resize(columns.size());
      for (std::size_t i = 0; i < columns.size(); ++i) columns[i].push_back(point[i]);
    }
  }
  std::vector<double*> addresses(columns.size());
  std::ranges::transform(columns, addresses.begin(), [](auto& column) { return column.data(); });
  Interpreter(body).run(body.parameters, addresses, columns[0].size());
  columns.erase(columns.begin(), columns.begin() + body.input_count());
  return columns;
}

bool keeps_budget(const Body& body, const Savings& savings, const Leeway& leeway) {
  const auto exact = outputs_at_check_points(body, leeway);
  const auto cheap = outputs_at_check_points(with_savings(body, savings), leeway);
  std::size_t lost = 0;
  for (std::size_t point = 0; point < exact[0].size(); ++point) {
    const auto serves = [&](const auto& outputs) {
      return std::bit_cast<std::uint64_t>(outputs.back()[point]) != 0;
    };
    lost += serves(exact) && !serves(cheap);
    if (!serves(cheap)) continue;
    const auto apart = [&](int axis) {
      return cheap[axis][point] == exact[axis][point]
                 ? 0
                 : (cheap[axis][point] - exact[axis][point]) * leeway.metres[axis];
    };
    if (!(std::hypot(apart(0), apart(1), apart(2)) <= leeway.budget + rounding_metres)) return false;
  }
  // A point that is no longer served still gets its result, but slowly.
  return 32 * lost <= exact[0].size();
}

Savings checked_savings(const Body& body, const Leeway& leeway) {
  const bool shorten = leeway.budget >= least_budget_to_shorten;
  const std::vector<Sensitivity> sensitivities = find_sensitivities(body, leeway, shorten);
  // The chain rule misses errors of the second order, as in a Newton step that has little left to do.
  for (const double share : {1.0, 1.0 / 64}) {
    Savings savings = choose_savings(body, sensitivities, share * leeway.budget, shorten);
    if (savings.empty() || keeps_budget(body, savings, leeway)) return savings;
  }
  return {std::vector<bool>(sensitivities.size()), {}};
}

/// Jobs that differ only outside the piece, as the zones of UTM do, share the work. The key is all that the
/// choice depends on, so no result depends on what a process has planned before.
std::shared_ptr<const Savings> remembered_savings(const Body& body, const Leeway& leeway) {
  constexpr std::size_t most_remembered = 256;
  static std::mutex mutex;
  static auto& remembered = *new std::unordered_map<std::string, std::shared_ptr<const Savings>>;
  // The block holds a table's address, and not its numbers.
  if (!body.parameters.tables.empty()) return std::make_shared<const Savings>(checked_savings(body, leeway));
  std::string key = body.structure();
  const auto add = [&](const auto& numbers) {
    key.append(reinterpret_cast<const char*>(numbers.data()), std::span(numbers).size_bytes());
  };
  add(body.parameters.block);
  add(leeway.metres);
  add(std::array{leeway.budget, double(leeway.singular)});
  for (const InputBox& box : leeway.boxes) add(box);

  std::unique_lock lock(mutex);
  if (const auto found = remembered.find(key); found != remembered.end()) return found->second;
  lock.unlock();
  auto savings = std::make_shared<const Savings>(checked_savings(body, leeway));
  lock.lock();
  if (remembered.size() == most_remembered) remembered.clear();
  return remembered.try_emplace(std::move(key), std::move(savings)).first->second;
}

}  // namespace

Mask economized(const Variables& variables, const Leeway& leeway, const std::function<Mask()>& compute) {
  if (!tracing() || !(leeway.budget > 0) || requested_format() != Format::fp64) return compute();
  Tracer& tracer = Tracer::current();
  std::vector<NodeId> inputs;
  for (const Value& variable : variables)
    inputs.push_back(variable.is_varying() ? tracer.node(variable) : no_node);

  Mask served;
  const Body body = trace_apart(variables, [&] { return served = compute(); });
  const std::shared_ptr<const Savings> savings = remembered_savings(body, leeway);
  const std::vector<NodeId> outputs = Replay(body, *savings, inputs).outputs();
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].get().is_varying()) tracer.bind(variables[i], outputs[i]);
  }
  if (served.is_varying() || !savings->divisions.empty()) tracer.bind(served, outputs.back());
  return served;
}

}  // namespace warpsmith::emit
