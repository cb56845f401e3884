#include "projections/body/effects.h"

#include <algorithm>

#include "emit/trace/body.h"
#include "emit/trace/graph.h"

namespace warpsmith::projections {
namespace {

constexpr std::uint64_t z_column = 2, t_column = 3;

/// Traces the stages from all four coordinates to the outputs that `pick` names.
Body trace_stages(const std::vector<Stage>& stages, std::vector<Real> (*pick)(const Point&)) {
  return trace(4, [&](std::span<const Real> in) {
    Point point{in[0], in[1], in[2], in[3], false};
    for (const Stage& stage : stages) stage.apply(point);
    return pick(point);
  });
}

bool is_input(const Node& node, std::uint64_t column) {
  return node.op == Op::input && node.immediate == column;
}

/// A finished trace holds only the nodes that its outputs need.
bool reads(const Body& body, std::uint64_t column) {
  return std::ranges::any_of(body.graph->nodes, [&](const Node& node) { return is_input(node, column); });
}

bool passes_through(const Body& body, std::uint64_t column) {
  return is_input(body.graph->nodes[body.graph->outputs.front()], column);
}

}  // namespace

void describe_effects(const Plan& plan, Direction direction, Description& description) {
  for (const Candidate& candidate : plan.candidates) {
    const std::vector<Stage> stages = candidate.pipeline.stages_for(direction);
    const Body place = trace_stages(stages, [](const Point& point) {
      return std::vector{select(point.failed, infinity, point.x), point.y};
    });
    const Body height = trace_stages(stages, [](const Point& point) { return std::vector{point.z}; });
    const Body time = trace_stages(stages, [](const Point& point) { return std::vector{point.t}; });
    description.reads_z |= reads(place, z_column);
    description.changes_z |= !passes_through(height, z_column);
    description.reads_t |= reads(place, t_column) || reads(height, t_column);
    description.changes_t |= !passes_through(time, t_column);
  }
}

}  // namespace warpsmith::projections
