#include "projections/body/tolerance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "emit/math/interpret.h"
#include "projections/body/body.h"
#include "projections/fit/problem.h"
#include "projections/math/economy.h"
#include "projections/step/projection.h"

namespace warpsmith::projections {
namespace {

/// From the deepest mine to beyond the geostationary orbit, in metres or in feet.
constexpr Interval world_heights = {-1e5, 2e8};

/// A box of the stages' inputs: a whole turn either way for angles, and a little more than that around the
/// origin of a map.
std::optional<Bounds> world_box(const std::vector<Stage>& stages) {
  const auto first = std::ranges::find_if_not(stages, &Stage::only_rearranges);
  if (first == stages.end() || !first->step->figure()) return std::nullopt;
  const ProjectionStep* step = first->step->projection();
  Real x = 0, y = 0, reach = 6.3;
  if (first->direction == Direction::inverse) {
    if (!step) return std::nullopt;
    x = step->frame.x_0 / step->frame.to_meter;
    y = step->frame.y_0 / step->frame.to_meter;
    reach *= step->frame.a / step->frame.to_meter;
  }
  std::array corners = {Point{x - reach, y - reach, 0, infinity, false},
                        Point{x + reach, y + reach, 0, infinity, false}};
  for (auto stage = std::make_reverse_iterator(first); stage != stages.rend(); ++stage) {
    for (Point& corner : corners) {
      if (stage->kind() != Step::Kind::stack) stage->inverted().apply(corner);
    }
  }
  const auto& [a, b] = corners;
  return Bounds{min(a.x, b.x).value(), min(a.y, b.y).value(), max(a.x, b.x).value(), max(a.y, b.y).value()};
}

/// The metres in one unit of a height that the stages give, or more.
double height_metres(const std::vector<Stage>& stages) {
  double most = 1;
  for (const Stage& stage : stages) {
    if (stage.kind() != Step::Kind::rearrangement) continue;
    Point probe = {1, 1, 1, 1, false};
    stage.apply(probe);
    most *= std::max(1.0, 1 / abs(probe.z).value());
  }
  return most;
}

}  // namespace

Mask lies_in(const InputBox& box, const Point& point) {
  const std::array coordinates = {point.x, point.y, point.z};
  Mask inside = true;
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    const double middle = std::midpoint(box[axis].low, box[axis].high);
    const Real offset = coordinates[axis] - (middle == 0 ? 0 : Real::uniform(middle));
    inside &= abs(offset) <= Real::uniform(box[axis].high - middle);
  }
  return inside;
}

std::optional<Leeway> world_leeway(const Plan& plan, const Call& call) {
  if (call.tolerance < 10 * finest_tolerance || plan.chooser || call.columns.t_in || call.epoch)
    return std::nullopt;
  const Untraced untraced;
  const std::vector<Stage> stages = plan.candidates.front().pipeline.stages_for(call.direction);
  if (std::ranges::find(stages, Step::Kind::grid, &Stage::kind) != stages.end()) return std::nullopt;
  const std::optional<Bounds> box = world_box(stages);
  const std::optional<Gauge> gauge = output_gauge(stages);
  if (!box || !gauge) return std::nullopt;
  const double metres = gauge->metres.value();
  // A datum shift has taken a twentieth of the tolerance.
  return Leeway{.boxes = {{{box->xmin, box->xmax},
                           {box->ymin, box->ymax},
                           call.columns.z_in ? world_heights : Interval{},
                           {}}},
                .metres = {metres, metres, call.columns.z_out ? height_metres(stages) : 0},
                .budget = spare_metres(call.tolerance, finest_tolerance + call.tolerance / 20),
                .singular = true};
}

std::optional<double> measure_error(const Plan& plan, const Call& call, const Body& body,
                                    std::vector<Bounds> boxes) {
  const std::optional<Gauge> gauge =
      output_gauge(plan.candidates.front().pipeline.stages_for(call.direction));
  if (!gauge || !Interpreter::can_run(body)) return std::nullopt;
  if (const std::optional<Leeway> world = boxes.empty() ? world_leeway(plan, call) : std::nullopt) {
    // The middle of that box, where the maps lie.
    const double factor = 1 / to_pipeline_units(plan, call).value();
    const auto at = [&](int axis, double share) {
      return factor * std::lerp(world->boxes[0][axis].low, world->boxes[0][axis].high, share);
    };
    for (const double margin : {0.25, 0.42})
      boxes.push_back({at(0, margin), at(1, margin), at(0, 1 - margin), at(1, 1 - margin)});
  }

  const Units units = call.direction == Direction::forward ? plan.target_units : plan.source_units;
  const Real unit = caller_unit(call, units);
  const PointFunction reference = make_reference(plan, call);
  const Interpreter kernel(body);
  std::optional<double> worst;
  for (const Bounds& box : boxes) {
    InputBox inputs = {{box.xmin, box.xmax}, {box.ymin, box.ymax}};
    if (call.columns.z_in) inputs.push_back({-500, 9000});
    if (call.columns.t_in) inputs.push_back({1990, 2030});
    // Planning has seen none of these points.
    constexpr int first = 5000;
    for (int index = first; index < first + std::max<int>(16, 256 / boxes.size()); ++index) {
      const std::vector<double> point = spread_point(inputs, index), ours = kernel(body.parameters, point);
      const std::vector<Real> exact = reference(as_uniforms(point));
      const double across =
          gauge->distance({exact[0] * unit, exact[1] * unit}, {ours[0] * unit, ours[1] * unit});
      const double error = std::hypot(across, call.columns.z_out ? (exact[2] - ours[2]).value() : 0);
      if (std::isfinite(error)) worst = std::max(worst.value_or(0), error);
    }
  }
  return worst;
}

}  // namespace warpsmith::projections
