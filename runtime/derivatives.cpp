#include "warpsmith/derivatives.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "projections/body/factors.h"
#include "projections/body/vectors.h"
#include "projections/step/catalog.h"
#include "runtime/column_function.h"
#include "runtime/crs/crs_record.h"
#include "runtime/transformer_state.h"

namespace warpsmith {
namespace {

using emit::Real;
using projections::Stage;

Direction checked_direction(const Transformer& transformer, const TransformOptions& options) {
  if (options.epoch && !std::isfinite(*options.epoch)) fail("the epoch must be a finite number of years");
  if (transformer.state().lookup.plan.candidates.empty()) fail("the job has no usable operation");
  return options.direction;
}

/// The end at which a call in this direction starts.
projections::VectorFrame frame_at_start(const Transformer& transformer, Direction direction, bool radians) {
  const EndInfo end = transformer.describe(direction).input;
  projections::VectorFrame frame{.latitude_first = end.latitude_first};
  if (end.turn != 0) frame.unit = radians && end.turn == 360 ? 1 : 2 * std::numbers::pi / end.turn;
  const auto stages = transformer.state().lookup.plan.candidates.front().pipeline.stages_for(direction);
  const auto nearest = std::ranges::find_if(stages, [](const Stage& stage) { return stage.step->figure(); });
  if (nearest == stages.end()) return frame;
  frame.es = nearest->step->figure()->es.value();
  // A pipeline leaves the angles of a rotated pole in radians, and does not call them geographic.
  const projections::ProjectionStep* projection = nearest->step->projection();
  if (frame.unit == 0 && projection && projection->frame.angular) frame.unit = 1;
  return frame;
}

/// A step's figure need not be the ground: Web Mercator's is a sphere, but its latitudes are on an ellipsoid.
projections::VectorFrame ground_at_start(const Transformer& transformer, Direction direction, bool radians) {
  projections::VectorFrame frame = frame_at_start(transformer, direction, radians);
  if (const runtime::Request& request = transformer.state().lookup.request;
      request.names_crs() && frame.unit != 0)
    frame.es =
        runtime::find_crs_record(direction == Direction::forward ? request.source : request.target)->es;
  return frame;
}

/// Of the steps' own formulas: a fit is accurate in its values, but promises nothing of its slopes.
projections::Linearization linearize(const Transformer& transformer, const TransformOptions& options,
                                     const JacobianInputs& inputs) {
  const Direction direction = checked_direction(transformer, options);
  const projections::Plan& plan = transformer.state().lookup.plan;
  const projections::Call call{
      direction, {inputs.z, inputs.t, inputs.z, false}, options.radians, options.epoch};
  const double unit = frame_at_start(transformer, direction, options.radians).unit;
  const double radian =
      unit != 0 ? 1 / unit : transformer.describe(direction).input.semi_major_axis.value_or(1);
  // The copy of the transformer keeps the plan alive.
  auto function = [transformer, reference = make_reference(plan, call)](std::span<const Real> point) {
    return reference(point);
  };
  return {trace_body(plan, call, {}), std::move(function), 2 + inputs.z, Real::uniform(radian)};
}

}  // namespace

ColumnFunction jacobian(const Transformer& transformer, const TransformOptions& options,
                        const JacobianInputs& inputs) {
  std::vector<std::string> coordinates = {"x", "y"}, entries;
  if (inputs.z) coordinates.emplace_back("z");
  for (const std::string& row : coordinates) {
    for (const std::string& column : coordinates) entries.push_back(fmt::format("d{}/d{}", row, column));
  }
  if (inputs.t) coordinates.emplace_back("t");
  return runtime::column_function(
      coordinates, entries, [job = linearize(transformer, options, inputs)](std::span<const Real> point) {
        std::vector<Real> matrix;
        for (const emit::Dual& row : job.at(point))
          matrix.insert(matrix.end(), row.slopes.begin(), row.slopes.end());
        return matrix;
      });
}

ColumnFunction factors(const Transformer& transformer, const TransformOptions& options) {
  const Direction direction = checked_direction(transformer, options);
  std::optional<Stage> last;
  for (const Stage& stage :
       transformer.state().lookup.plan.candidates.front().pipeline.stages_for(direction)) {
    if (stage.step->projection()) last = stage;
  }
  if (!last) fail("factors are those of a map projection, and this job has none");
  // Each word of an origin ends in a null character.
  std::ranges::replace(last->origin, '\0', ' ');
  projections::StepParameters words(last->family, projections::tokenize(last->origin));
  return runtime::column_function(
      {"longitude", "latitude"},
      {"meridional_scale", "parallel_scale", "areal_scale", "angular_distortion", "meridian_parallel_angle",
       "meridian_convergence", "tissot_semimajor", "tissot_semiminor", "dx_dlam", "dx_dphi", "dy_dlam",
       "dy_dphi"},
      factors_of(*last->step->projection(), Real::uniform(options.radians ? 1 : emit::degree.quad()),
                 read_prime_meridian(words)));
}

ColumnFunction vector_transform(const Transformer& transformer, const TransformOptions& options) {
  projections::Linearization job = linearize(transformer, options, {});
  const Description ends = transformer.describe(options.direction);
  if (ends.input.kind == EndInfo::Kind::geocentric || ends.output.kind == EndInfo::Kind::geocentric)
    fail("a vector on a map has two components, but one end of this job is geocentric; use its Jacobian");
  return runtime::column_function(
      {"x", "y", "u", "v"}, {"the turned u", "the turned v"},
      vector_turner(std::move(job), ground_at_start(transformer, options.direction, options.radians),
                    ground_at_start(transformer, projections::opposite(options.direction), options.radians)));
}

}  // namespace warpsmith
