#include "emit/precision/savings.h"

#include <algorithm>
#include <numeric>

namespace warpsmith::emit {
namespace {

/// In fp64 instructions saved, what makes up for one conversion. A GPU with weak fp64 would do with less, but
/// an H200 converts at a quarter of the rate at which it multiplies, and a CPU is no better.
constexpr int conversion_cost = 2;

/// A polynomial by Horner's rule, with its coefficients among the parameters.
struct Chain {
  std::vector<NodeId> steps;         ///< From the last to the first.
  std::vector<double> coefficients;  ///< From the constant term upwards.
  Interval range;                    ///< Of the variable.
  double leverage;

  /// The metres that `shorten` costs.
  double price() const {
    if (coefficients.size() <= 2) return INFINITY;
    return leverage * 2 * std::abs(coefficients.back()) *
           std::pow((range.high - range.low) / 4, coefficients.size() - 1);
  }

  /// Chebyshev's economization: subtracts the polynomial that has the same leading term and is the smallest
  /// over the range, which is the one whose zeros are the Chebyshev nodes.
  void shorten() {
    const std::size_t degree = coefficients.size() - 1;
    std::vector<double> smallest = {coefficients.back()};
    for (std::size_t k = 0; k < degree; ++k) {
      const double zero = std::lerp(range.low, range.high, (1 + std::cos(M_PI * (k + 0.5) / degree)) / 2);
      smallest.insert(smallest.begin(), 0);
      for (std::size_t i = 0; i <= k; ++i) smallest[i] -= zero * smallest[i + 1];
    }
    coefficients.pop_back();
    for (std::size_t i = 0; i < degree; ++i) coefficients[i] -= smallest[i];
  }
};

class Chooser {
 public:
  Chooser(const Body& body, const std::vector<Sensitivity>& sensitivities)
      : body_(body),
        nodes_(body.graph->nodes),
        found_(sensitivities),
        savings_{std::vector<bool>(nodes_.size()), {}},
        dropped_(nodes_.size()),
        users_(nodes_.size()),
        narrow_users_(nodes_.size()) {
    for (const Node& node : nodes_) {
      for (const NodeId operand : node.operands) {
        if (operand != no_node) ++users_[operand];
      }
    }
    for (const NodeId output : body.graph->outputs) ++users_[output];
  }

  /// Drops the cheapest term for as long as the budget lasts. Returns what that has cost.
  double shorten(double budget) {
    std::vector<Chain> chains = find_chains();
    double spent = 0;
    while (!chains.empty()) {
      Chain& cheapest = *std::ranges::min_element(chains, {}, &Chain::price);
      if (!(spent + cheapest.price() <= budget)) break;
      spent += cheapest.price();
      cheapest.shorten();
    }
    for (const Chain& chain : chains) {
      const std::size_t kept = chain.coefficients.size() - 1;
      for (std::size_t k = 0; k < chain.steps.size() && kept < chain.steps.size(); ++k) {
        const NodeId step = chain.steps[k];
        if (k < kept) savings_.steps[step].addend = chain.coefficients[k];
        if (k + 1 == kept) savings_.steps[step].leading = chain.coefficients[kept];
        dropped_[step] = k >= kept;
        users_[nodes_[step].operands[1]] -= k >= kept;
      }
    }
    return spent;
  }

  /// Takes the nodes that matter least, and gives back those that are not worth their conversions.
  void narrow(double budget) {
    std::vector<NodeId> order;
    for (NodeId id = 0; id < std::ssize(nodes_); ++id) {
      if (fits_a_float(id)) order.push_back(id);
    }
    std::ranges::stable_sort(order, {}, [&](NodeId id) { return found_[id].weight; });
    std::size_t count = 0;
    for (; count < order.size() && (budget -= 0x1p-24 * found_[order[count]].weight) >= 0; ++count)
      flip(order[count]);
    order.resize(count);

    for (bool changed = true; changed;) {
      changed = false;
      for (const NodeId id : order) changed |= widen_if_cheaper({id});
      for (const auto& [root, members] : connected_groups(order)) changed |= widen_if_cheaper(members);
    }
    widen_if_cheaper(order);
  }

  /// Only outside regions, because each adds a test of its divisor to the mask of the points that are served.
  void shorten_divisions(double budget) {
    int depth = 0;
    for (NodeId id = 0; id < std::ssize(nodes_); ++id) {
      const Op op = nodes_[id].op;
      depth += (op == Op::region || op == Op::loop) - (op == Op::end);
      const double price = 0x1p-46 * found_[id].weight;
      if (op != Op::divide || depth > 0 || savings_.narrow[id] || !fits_a_float(id) || !(price <= budget))
        continue;
      budget -= price;
      savings_.divisions.insert(id);
    }
  }

  Savings savings() && { return std::move(savings_); }

 private:
  bool is_step(NodeId id) const {
    const Node& node = nodes_[id];
    return node.op == Op::fma && node.type == Type::f64 && !nodes_[node.operands[1]].is_leaf() &&
           nodes_[node.operands[2]].is_leaf();
  }

  std::vector<Chain> find_chains() const {
    std::vector<Chain> chains;
    std::vector<bool> taken(nodes_.size());
    for (NodeId last = NodeId(nodes_.size()) - 1; last >= 0; --last) {
      if (taken[last] || !is_step(last) || !std::isfinite(found_[last].leverage)) continue;
      const NodeId variable = nodes_[last].operands[1];
      const double low = found_[variable].low, high = found_[variable].high, spare = 0.02 * (high - low);
      Chain chain{{}, {}, {low - spare, high + spare}, found_[last].leverage};
      NodeId id = last;
      for (; is_step(id) && nodes_[id].operands[1] == variable && (id == last || users_[id] == 1);
           id = nodes_[id].operands[0]) {
        taken[id] = true;
        chain.steps.push_back(id);
        chain.coefficients.push_back(leaf_value(body_, nodes_[id].operands[2]));
      }
      if (!nodes_[id].is_leaf() || !(spare > 0)) continue;
      chain.coefficients.push_back(leaf_value(body_, id));
      chains.push_back(std::move(chain));
    }
    return chains;
  }

  /// The fp64 instructions that the node takes, or nothing if it must stay. A root does, because nvcc's fast
  /// math would approximate it in printed source.
  std::optional<int> instructions(NodeId id) const {
    if (nodes_[id].type != Type::f64 || dropped_[id]) return std::nullopt;
    if (gather_behind(*body_.graph, id) != no_node) return 1;
    switch (nodes_[id].op) {
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::fma:
        return 1;
      case Op::divide:
        return 8;
      case Op::negate:
      case Op::abs:
      case Op::select:
        return 0;
      default:
        return std::nullopt;
    }
  }

  /// Whether the node and its operands keep clear of overflow, and of subnormal floats, which are coarse and
  /// on a CPU very slow.
  bool fits_a_float(NodeId id) const {
    const auto in_range = [&](NodeId each) {
      const double size = std::max(-found_[each].low, found_[each].high);
      return nodes_[each].type != Type::f64 || size == 0 || (size > 1e-28 && size < 1e28);
    };
    return instructions(id) && in_range(id) && std::ranges::all_of(nodes_[id].operands, [&](NodeId operand) {
             return operand == no_node || in_range(operand);
           });
  }

  /// Whether the node is needed in the format that it is not computed in. A change of sign goes with the
  /// conversion of its operand.
  bool is_converted(NodeId id) const {
    const Node& node = nodes_[id];
    if (node.is_leaf() || node.type != Type::f64 || node.op == Op::convert || dropped_[id]) return false;
    if (savings_.narrow[id]) return narrow_users_[id] < users_[id];
    return narrow_users_[id] > 0 && !(node.op == Op::negate && narrow_users_[node.operands[0]] > 0);
  }

  /// Changes the node's format, and returns by how much that raises the cost.
  int flip(NodeId id) {
    const auto cost_of = [&](NodeId each) { return conversion_cost * int(is_converted(each)); };
    const int sign = savings_.narrow[id] ? -1 : 1;
    int change = -sign * *instructions(id) - cost_of(id);
    savings_.narrow[id] = sign > 0;
    change += cost_of(id);
    for (const NodeId operand : nodes_[id].operands) {
      if (operand == no_node) continue;
      change -= cost_of(operand);
      narrow_users_[operand] += sign;
      change += cost_of(operand);
    }
    return change;
  }

  bool widen_if_cheaper(std::vector<NodeId> group) {
    std::erase_if(group, [&](NodeId id) { return !savings_.narrow[id]; });
    int change = 0;
    for (const NodeId id : group) change += flip(id);
    if (change <= 0) return !group.empty();
    for (const NodeId id : group) flip(id);
    return false;
  }

  /// The nodes in fp32, grouped with those that they read and that read them.
  std::map<NodeId, std::vector<NodeId>> connected_groups(const std::vector<NodeId>& candidates) const {
    std::vector<NodeId> parent(nodes_.size());
    std::iota(parent.begin(), parent.end(), 0);
    const auto root = [&](NodeId id) {
      while (parent[id] != id) id = parent[id] = parent[parent[id]];
      return id;
    };
    for (const NodeId id : candidates) {
      for (const NodeId operand : nodes_[id].operands) {
        if (savings_.narrow[id] && operand != no_node && savings_.narrow[operand])
          parent[root(operand)] = root(id);
      }
    }
    std::map<NodeId, std::vector<NodeId>> groups;
    for (const NodeId id : candidates) groups[root(id)].push_back(id);
    return groups;
  }

  const Body& body_;
  const std::vector<Node>& nodes_;
  const std::vector<Sensitivity>& found_;
  Savings savings_;
  /// The steps of the terms that shortening has removed.
  std::vector<bool> dropped_;
  std::vector<int> users_, narrow_users_;
};

}  // namespace

bool Savings::empty() const {
  return steps.empty() && divisions.empty() && std::ranges::count(narrow, true) == 0;
}

Savings choose_savings(const Body& body, const std::vector<Sensitivity>& sensitivities, double budget,
                       bool shorten) {
  Chooser chooser(body, sensitivities);
  // A term that could be dropped would otherwise be in fp32, which is cheap already. So it gets the lesser
  // share.
  if (shorten) budget -= chooser.shorten(budget / 4);
  const double for_divisions = shorten ? budget / 16 : 0;
  chooser.narrow(budget - for_divisions);
  if (shorten) chooser.shorten_divisions(for_divisions);
  return std::move(chooser).savings();
}

NodeId gather_behind(const Graph& graph, NodeId id) {
  if (graph.nodes[id].op == Op::from_bits) id = graph.nodes[id].operands[0];
  return graph.nodes[id].op == Op::gather && graph.nodes[id].type != Type::f32 ? id : no_node;
}

}  // namespace warpsmith::emit
