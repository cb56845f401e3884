#include "runtime/crs/description.h"

#include <algorithm>
#include <utility>

#include "projections/body/effects.h"

namespace warpsmith::runtime {
namespace {

using projections::Stage;
using projections::Units;

/// The end at which a call in this direction starts.
EndInfo describe_start(const Lookup& lookup, Direction direction) {
  const bool forward = direction == Direction::forward;
  const Axes& axes = forward ? lookup.source_axes : lookup.target_axes;
  const Units units = forward ? lookup.plan.source_units : lookup.plan.target_units;
  EndInfo end;
  if (axes.geographic()) {
    end = {EndInfo::Kind::geographic, units == Units::radians ? 360 : axes.turn, axes.latitude_first};
  } else if (units != Units::any) {
    end.kind = EndInfo::Kind::projected;
  }
  if (lookup.plan.candidates.empty()) return end;
  bool first = true;
  for (const Stage& stage : lookup.plan.candidates.front().pipeline.stages_for(direction)) {
    if (stage.only_rearranges()) continue;
    const Units taken =
        stage.direction == Direction::forward ? stage.step->input_units() : stage.step->output_units();
    if (std::exchange(first, false) && taken == Units::cartesian) end.kind = EndInfo::Kind::geocentric;
    if (const projections::Ellipsoid* figure = stage.step->figure()) {
      end.semi_major_axis = figure->a.value();
      break;
    }
  }
  return end;
}

}  // namespace

Description describe(const Lookup& lookup, Direction direction) {
  const Direction back = direction == Direction::forward ? Direction::inverse : Direction::forward;
  Description description{describe_start(lookup, direction), describe_start(lookup, back)};
  describe_effects(lookup.plan, direction, description);
  return description;
}

std::optional<Bounds> area_of_use(const Lookup& lookup, Direction direction) {
  std::optional<Bounds> all;
  for (const projections::Candidate& candidate : lookup.plan.candidates) {
    std::optional<Bounds> box =
        direction == Direction::forward ? candidate.source_area : candidate.target_area;
    if (!box) continue;
    if (all) {
      // Around boxes of which one crosses the antimeridian, the plain choice is every longitude.
      for (Bounds* each : {&*all, &*box}) {
        if (each->xmin > each->xmax) std::tie(each->xmin, each->xmax) = std::pair(-180.0, 180.0);
        if (each->ymin > each->ymax) std::tie(each->ymin, each->ymax) = std::pair(-180.0, 180.0);
      }
      box = {std::min(all->xmin, box->xmin), std::min(all->ymin, box->ymin), std::max(all->xmax, box->xmax),
             std::max(all->ymax, box->ymax)};
    }
    all = box;
  }
  return all;
}

}  // namespace warpsmith::runtime
