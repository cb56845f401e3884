// From pipeline text to a plan. A pipeline names no CRS, so its axes and areas are found by running it.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "runtime/crs/area.h"
#include "runtime/crs/libproj.h"
#include "runtime/crs/old_libproj.h"

namespace warpsmith::runtime {
namespace {

using projections::Point;
using projections::Stage;
using projections::Step;
using projections::Units;
using Stages = std::vector<Stage>;

bool only_rearranges(const Stage& stage) { return stage.kind() == Step::Kind::rearrangement; }

/// Of the end at which the stages start.
Axes axes_of(Units units, const Stages& stages) {
  if (units != Units::degrees && units != Units::radians) return {};
  Point probe = {1, 0, 0, 0, false};
  for (auto stage = stages.begin(); stage != stages.end() && only_rearranges(*stage); ++stage) {
    stage->apply(probe);
  }
  return {units == Units::degrees ? 360 : 2 * std::numbers::pi, probe.x.quad() == 0};
}

/// The stages that take longitude and latitude in radians to the end at which `stages` finish: those from
/// the last place where the coordinates are such.
std::optional<Stages> tail_from_geographic(const Stages& stages) {
  for (auto stage = stages.end(); stage != stages.begin();) {
    if (only_rearranges(*--stage)) continue;
    Units taken = stage->step->input_units(), given = stage->step->output_units();
    if (stage->direction == Direction::inverse) std::swap(taken, given);
    if (given == Units::radians && stage->kind() != Step::Kind::meridian)
      return Stages(stage + 1, stages.end());
    if (taken == Units::radians) return Stages(stage, stages.end());
  }
  return {};
}

/// The box around an area at the end at which the stages finish.
std::optional<Bounds> box_at_end(Bounds area, const Stages& stages, const Axes& axes) {
  const std::optional<Stages> tail = tail_from_geographic(stages);
  if (!tail) return {};
  area.xmax = unwrapped_east(area);
  Outline ring = outline_of(area, 20);
  for (std::size_t i = 0; i < ring.x.size(); ++i) {
    const double longitude = ring.x[i] > 180 ? ring.x[i] - 360 : ring.x[i];
    Point point = {longitude * emit::degree, ring.y[i] * emit::degree, 0, emit::infinity, false};
    for (const Stage& stage : *tail) stage.apply(point);
    ring.x[i] = point.failed ? NAN : point.x.value();
    ring.y[i] = point.y.value();
  }
  return box_around_ring(std::move(ring), axes);
}

}  // namespace

Lookup look_up_pipeline(const std::string& given, const std::optional<Bounds>& area_of_interest) {
  if (area_of_interest) check_area_of_interest(*area_of_interest);
  const bool is_named = !is_proj_string(given) && given.find_first_not_of(" \t\r\n") != std::string::npos;
  OperationInfo operation = is_named ? libproj::operation(given) : OperationInfo{"PROJ pipeline", given};
  if (area_of_interest) operation.area = area_of_interest;
  const std::string& text = operation.pipeline;
  Lookup lookup;
  projections::Candidate candidate{projections::plan_pipeline(text, proj_environment(&lookup.inputs)),
                                   area_of_interest};
  const Stages forward = candidate.pipeline.stages_for(Direction::forward);
  const Stages inverse = candidate.pipeline.stages_for(Direction::inverse);

  projections::Plan& plan = lookup.plan;
  plan.source_units = candidate.pipeline.input_units;
  plan.target_units = candidate.pipeline.output_units;
  lookup.source_axes = axes_of(plan.source_units, forward);
  lookup.target_axes = axes_of(plan.target_units, inverse);
  std::string identity = "pipeline " + text;
  if (const auto& area = area_of_interest) {
    candidate.source_area = box_at_end(*area, inverse, lookup.source_axes);
    candidate.target_area = box_at_end(*area, forward, lookup.target_axes);
    identity += fmt::format("\n{} {} {} {}", area->xmin, area->ymin, area->xmax, area->ymax);
  }
  // The text does not say what is in a file, or in the database.
  if (lookup.inputs.files.empty()) plan.identity = std::move(identity);
  plan.candidates.push_back(std::move(candidate));
  lookup.operations.push_back(operation);
  lookup.request = {.pipeline = given, .options = {.area_of_interest = area_of_interest}};
  lookup.warnings = changed_formula_warnings(plan, libproj::find_installation().version);
  return lookup;
}

}  // namespace warpsmith::runtime
