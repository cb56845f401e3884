#include "emit/precision/sensitivity.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "emit/math/interpret.h"

namespace warpsmith::emit {
namespace {

/// A comparison or a rounding has no derivative, but must not be upset either. What it reads may be off by
/// this share of its largest value, which is a hundredth of the margin that fast paths keep from a pole.
constexpr double decision_slack = 1e-9;
constexpr int samples_per_box = 40, samples_per_singular_box = 384, most_searched = 30000;
constexpr int fewest_uses = 4;

/// The derivatives of x, y and z by a node, in metres, and what the decisions that read the node demand of
/// it.
struct Adjoint {
  std::array<double, 3> outputs = {};
  double decisions = 0;

  void add(const Adjoint& user, double slope) {
    if (slope == 0) return;
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] += user.outputs[i] * slope;
    decisions += user.decisions * std::abs(slope);
  }
  double size() const {
    const auto& [x, y, z] = outputs;
    const double size = std::max(std::sqrt(x * x + y * y + z * z), decisions);
    return std::isnan(size) ? INFINITY : size;
  }
};

class Survey {
 public:
  Survey(const Body& body, const Leeway& leeway)
      : body_(body),
        nodes_(body.graph->nodes),
        leeway_(leeway),
        interpreter_(body),
        found_(nodes_.size()),
        roles_(nodes_.size()),
        records_(nodes_.size()) {
    for (NodeId id = 0; id < std::ssize(nodes_); ++id) assign_role(id);
  }

  void sample() {
    const int count = leeway_.singular ? samples_per_singular_box : samples_per_box;
    for (const InputBox& box : leeway_.boxes) {
      for (int index = 0; index < count; ++index) {
        std::vector<double> point = spread_point(box, index);
        // A map may fill only the middle of such a box.
        for (int axis = 0; axis < 2 && leeway_.singular; ++axis) {
          point[axis] = std::lerp(std::midpoint(box[axis].low, box[axis].high), point[axis],
                                  std::array{1.0, 0.5, 0.16, 0.25}[index % 4]);
        }
        places_.push_back({&box, std::move(point), leeway_.singular ? 1.0 / 32 : 1.0 / 8, most_polls()});
      }
    }
    std::vector<std::vector<std::uint64_t>> runs;
    runs.reserve(places_.size());
    for (const Place& place : places_) runs.push_back(run(place));
    // The slack of a decision follows from the ranges, so those come first.
    for (std::size_t place = 0; place < runs.size(); ++place) note_ranges(runs[place], place);
    for (std::size_t place = 0; place < runs.size(); ++place) note_weights(runs[place], place);
    // What the search then finds in a branch that so few points take may be one odd corner of it.
    for (std::size_t id = 0; id < nodes_.size(); ++id) roles_[id].obscure |= records_[id].uses < fewest_uses;
  }

  /// Each point that holds a record tries its neighbours, until all have come to rest. Returns whether they
  /// have.
  bool search() {
    const std::size_t most = places_.size() + most_searched;
    while (places_.size() < most) {
      std::set<std::size_t> holders = record_holders();
      std::erase_if(holders, [&](std::size_t holder) { return places_[holder].polls_left == 0; });
      if (holders.empty()) return true;
      for (const std::size_t holder : holders) poll(holder);
    }
    return false;
  }

  std::vector<Sensitivity> finish() && {
    std::vector<bool> pinned(nodes_.size());
    for (const NodeId output : std::span(body_.graph->outputs).subspan(leeway_.metres.size()))
      pinned[output] = nodes_[output].type == Type::f64;
    for (NodeId id = NodeId(nodes_.size()) - 1; id >= 0; --id) {
      const bool opaque = pinned[id] || roles_[id].opaque;
      for (const NodeId operand : nodes_[id].operands) {
        if (opaque && operand != no_node) pinned[operand] = true;
      }
      if (opaque || roles_[id].obscure) found_[id].leverage = found_[id].weight = INFINITY;
    }
    return std::move(found_);
  }

 private:
  using Values = std::vector<std::uint64_t>;
  /// For some axes, a number of steps along each.
  using Moves = std::map<std::size_t, double>;
  static constexpr std::size_t nowhere = -1;

  struct Place {
    const InputBox* box;
    std::vector<double> point;
    double step;  ///< As a share of the box.
    int polls_left;
  };
  struct Role {
    /// The chain rule cannot be followed through it.
    bool opaque = false;
    /// It lies in a rare region, or few samples needed it.
    bool obscure = false;
    /// It reads its real operands only to decide something.
    bool decides = false;
    /// It is the variable of a polynomial, so the ends of its range are searched for.
    bool variable = false;
    /// Of from_bits: the real whose sign or exponent it changes, if any.
    NodeId carried = no_node;
  };
  /// The places at which a node's weight is greatest, and its value least and greatest.
  struct Records {
    std::size_t weight = nowhere, low = nowhere, high = nowhere;
    double held_weight = 0, latest_weight = 0;
    int uses = 0;
  };

  void assign_role(NodeId id) {
    const Node& node = nodes_[id];
    Role& role = roles_[id];
    const auto is = [&](NodeId operand, double value) {
      return nodes_[operand].is_leaf() && nodes_[operand].type == Type::f64 &&
             std::abs(leaf_value(body_, operand)) == value;
    };
    loop_depth_ += (node.op == Op::loop) - (node.op == Op::end && nodes_[node.operands[0]].op == Op::loop);
    role.opaque =
        loop_depth_ > 0 || node.op == Op::call || node.op == Op::subroutine || node.type == Type::ds;
    if (rare_region_ == no_node && node.op == Op::region && Frequency(node.immediate) == Frequency::rare)
      rare_region_ = id;
    if (node.op == Op::end && node.operands[0] == rare_region_) rare_region_ = no_node;
    role.obscure = rare_region_ != no_node;
    switch (node.op) {
      case Op::add:
      case Op::fma:
        // Adding 1.5·2^52 rounds to an integer.
        role.decides = is(node.operands[node.op == Op::fma ? 2 : 1], 0x1.8p52);
        if (node.op == Op::fma && nodes_[node.operands[2]].is_leaf())
          roles_[node.operands[1]].variable = true;
        break;
      case Op::less:
      case Op::less_equal:
      case Op::equal:
      case Op::not_equal:
        role.decides = !is(node.operands[1], INFINITY) && node.operands[0] != node.operands[1];
        break;
      case Op::floor:
      case Op::rint:
      case Op::to_word:
      case Op::to_bits:
        role.decides = true;
        break;
      case Op::from_bits:
        if (const Node& word = nodes_[node.operands[0]]; word.op == Op::add || word.op == Op::bit_xor) {
          if (nodes_[word.operands[0]].op != Op::to_bits) break;
          role.carried = nodes_[word.operands[0]].operands[0];
          roles_[word.operands[0]].decides = false;
        } else {
          // Bits that are put together in some other way may carry any of those that they were made from.
          role.opaque |= word.op != Op::gather && word.op != Op::subtract;
        }
        break;
      default:
        break;
    }
  }

  /// Empty where the point is not served.
  Values run(const Place& place) const {
    Values values = interpreter_.node_values(body_.parameters, as_inputs(body_, place.point));
    if (values[body_.graph->outputs.back()] == 0) values.clear();
    return values;
  }

  double real(const Values& values, NodeId id) const {
    if (id == no_node) return 0;
    if (nodes_[id].type == Type::f32) return std::bit_cast<float>(std::uint32_t(values[id]));
    return nodes_[id].type == Type::f64 ? std::bit_cast<double>(values[id]) : 0;
  }

  void note_ranges(const Values& values, std::size_t place) {
    NodeId skipped = no_node;
    for (NodeId id = 0; id < std::ssize(values); ++id) {
      const Node& node = nodes_[id];
      if (skipped != no_node && !node.is_leaf()) {
        if (node.op == Op::end && node.operands[0] == skipped) skipped = no_node;
        continue;
      }
      if (node.op == Op::region && values[node.operands[0]] == 0) skipped = id;
      const double value = real(values, id);
      if (!std::isfinite(value)) continue;
      Sensitivity& found = found_[id];
      const double notable = found.low <= found.high ? 0.002 * (found.high - found.low) : 0;
      if (value < found.low - notable) records_[id].low = place;
      if (value > found.high + notable) records_[id].high = place;
      found.low = std::min(found.low, value);
      found.high = std::max(found.high, value);
    }
  }

  /// The derivatives of a node by its operands.
  std::array<double, 3> slopes(const Values& values, NodeId id) const {
    const Node& node = nodes_[id];
    const double a = real(values, node.operands[0]), b = real(values, node.operands[1]), v = real(values, id);
    const auto either = [](bool first) { return std::array<double, 3>{0, double(first), double(!first)}; };
    // clang-format off
    switch (node.op) {
      case Op::add:      return {1, 1};
      case Op::subtract: return {1, -1};
      case Op::multiply: return {b, a};
      case Op::divide:   return {1 / b, -v / b};
      case Op::fma:      return {b, a, 1};
      case Op::negate:   return {-1};
      case Op::abs:      return {std::copysign(1, a)};
      case Op::copysign: return {std::copysign(1, a) * std::copysign(1, b)};
      case Op::sqrt:     return {0.5 / v};
      case Op::convert:  return {1};
      case Op::select:   return either(values[node.operands[0]]);
      case Op::result:   break;
      default:           return {};
    }
    // clang-format on
    const Node& start = nodes_[nodes_[node.operands[0]].operands[0]];
    return start.op == Op::region ? either(values[start.operands[0]]) : std::array<double, 3>{};
  }

  /// Asks for the accuracy that a decision needs in the reals that it reads.
  void demand(const Node& node, std::vector<Adjoint>& adjoints) const {
    const auto size = [&](NodeId id) { return std::max({-found_[id].low, found_[id].high, 0.0}); };
    const auto is_real = [&](NodeId id) { return id != no_node && nodes_[id].type <= Type::f32; };
    const NodeId a = node.operands[0],
                 b = node.op == Op::add || node.op == Op::fma ? no_node : node.operands[1];
    if (!is_real(a)) return;
    const double slack = decision_slack * std::max(size(a), b == no_node ? 0 : size(b));
    if (!(slack > 0)) return;
    for (const NodeId operand : {a, b}) {
      if (is_real(operand)) adjoints[operand].decisions += leeway_.budget / slack;
    }
  }

  void note_weights(const Values& values, std::size_t place) {
    for (Records& records : records_) records.latest_weight = 0;
    if (values.empty()) return;
    std::vector<Adjoint> adjoints(nodes_.size());
    for (std::size_t i = 0; i < leeway_.metres.size(); ++i)
      adjoints[body_.graph->outputs[i]].outputs[i] += leeway_.metres[i];
    for (NodeId id = NodeId(nodes_.size()) - 1; id >= 0; --id) {
      const Node& node = nodes_[id];
      if (node.op == Op::end && nodes_[node.operands[0]].op == Op::region &&
          values[nodes_[node.operands[0]].operands[0]] == 0) {
        id = node.operands[0];
        continue;
      }
      if (roles_[id].decides) demand(node, adjoints);
      if (roles_[id].decides || node.is_leaf() || node.type > Type::f32) continue;
      const double leverage = adjoints[id].size(), value = real(values, id);
      if (leverage == 0) continue;

      double sizes = std::abs(value);
      const std::array<double, 3> by_operand = slopes(values, id);
      for (std::size_t i = 0; i < by_operand.size(); ++i) {
        if (by_operand[i] == 0) continue;
        adjoints[node.operands[i]].add(adjoints[id], by_operand[i]);
        sizes += std::abs(by_operand[i] * real(values, node.operands[i]));
      }
      if (const NodeId carried = roles_[id].carried; carried != no_node)
        adjoints[carried].add(adjoints[id], value == 0 ? 1 : value / real(values, carried));

      const double weight = std::isnan(leverage * sizes) ? INFINITY : leverage * sizes;
      records_[id].latest_weight = weight;
      ++records_[id].uses;
      found_[id].leverage = std::max(found_[id].leverage, leverage);
      found_[id].weight = std::max(found_[id].weight, weight);
      if (weight > 1.05 * records_[id].held_weight) {
        records_[id].held_weight = weight;
        records_[id].weight = place;
      }
    }
  }

  std::set<std::size_t> record_holders() const {
    std::set<std::size_t> holders;
    for (std::size_t id = 0; id < nodes_.size(); ++id) {
      // Nothing more is to be learnt of a node that needs every bit of a double, or none of a float.
      const double share = found_[id].weight / leeway_.budget;
      if (share > 1 && share < 0x1p60) holders.insert(records_[id].weight);
      if (roles_[id].variable) holders.insert({records_[id].low, records_[id].high});
    }
    holders.erase(nowhere);
    return holders;
  }

  /// Tries six ways in the plane, which turn from poll to poll, and both ways along any other axis. Then it
  /// shortens the step, or comes to rest if its records stand on flat ground.
  void poll(std::size_t index) {
    bool flat = places_[index].step < 1e-3;
    const auto visit = [&](const Moves& moves) {
      const bool served = visit_neighbour(index, moves);
      flat &= std::ranges::all_of(records_, [&](const Records& each) {
        return each.weight != index || each.latest_weight > 0.98 * each.held_weight;
      });
      return served;
    };
    const auto towards = [&](double sixths) {
      const double angle = turn_ + sixths * M_PI / 3;
      return visit({{0, std::cos(angle)}, {1, std::sin(angle)}});
    };
    turn_ += 0.4;
    std::array<bool, 6> served{};
    for (int way = 0; way < 6; ++way) served[way] = towards(way);
    // The way up may be a narrow one along the rim of a map, whose direction is found by bisection.
    for (int way = 0; way < 6; ++way) {
      if (served[way] == served[(way + 1) % 6]) continue;
      double sixths = way + 0.5;
      for (const double turn : {0.25, 0.125, 0.0625, 0.0})
        sixths += towards(sixths) == served[way] ? turn : -turn;
    }
    for (std::size_t axis = 2; axis < places_[index].point.size(); ++axis) {
      for (const double way : {-1, 1}) {
        if ((*places_[index].box)[axis].low < (*places_[index].box)[axis].high) visit({{axis, way}});
      }
    }
    places_[index].step /= 4;
    places_[index].polls_left = flat ? 0 : places_[index].polls_left - 1;
  }

  /// Returns whether the neighbour is served.
  bool visit_neighbour(std::size_t index, const Moves& moves) {
    Place place = places_[index];
    place.polls_left = most_polls();
    for (const auto& [axis, steps] : moves) {
      const auto [low, high] = (*place.box)[axis];
      const double inset = box_inset * (high - low);
      place.point[axis] =
          std::clamp(place.point[axis] + steps * place.step * (high - low), low + inset, high - inset);
    }
    const Values values = run(place);
    places_.push_back(std::move(place));
    note_ranges(values, places_.size() - 1);
    note_weights(values, places_.size() - 1);
    return !values.empty();
  }

  /// For one place. Each that sets a new record begins afresh, so a singularity is followed to the last bit.
  int most_polls() const { return leeway_.singular ? 11 : 2; }

  const Body& body_;
  const std::vector<Node>& nodes_;
  const Leeway& leeway_;
  const Interpreter interpreter_;
  std::vector<Sensitivity> found_;
  std::vector<Role> roles_;
  std::vector<Records> records_;
  std::vector<Place> places_;
  int loop_depth_ = 0;
  NodeId rare_region_ = no_node;
  double turn_ = 0;
};

}  // namespace

std::vector<Sensitivity> find_sensitivities(const Body& body, const Leeway& leeway, bool search) {
  Survey survey(body, leeway);
  survey.sample();
  if (search && !survey.search())
    return std::vector(body.graph->nodes.size(), Sensitivity{INFINITY, INFINITY});
  return std::move(survey).finish();
}

std::vector<double> as_inputs(const Body& body, std::vector<double> point) {
  for (const Node& node : body.graph->nodes) {
    if (node.op == Op::input && node.type != Type::f64)
      point[node.immediate] = std::bit_cast<double>(std::int64_t(point[node.immediate]));
  }
  return point;
}

double leaf_value(const Body& body, NodeId leaf) {
  const Node& node = body.graph->nodes[leaf];
  return std::bit_cast<double>(node.op == Op::slot ? body.parameters.block[node.immediate] : node.immediate);
}

}  // namespace warpsmith::emit
