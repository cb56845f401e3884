// Transformer::describe: what a job's coordinates are, and what it does with heights and times.
#include <utility>

#include "projections/body/effects.h"
#include "runtime/transformer_state.h"

namespace warpsmith {
namespace {

using projections::Stage;
using projections::Units;

/// The end at which a call in this direction starts.
EndInfo describe_start(const runtime::Lookup& lookup, Direction direction) {
  const bool forward = direction == Direction::forward;
  const runtime::Axes& axes = forward ? lookup.source_axes : lookup.target_axes;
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

Description Transformer::describe(Direction direction) const {
  const Direction back = direction == Direction::forward ? Direction::inverse : Direction::forward;
  Description description{describe_start(state_->lookup, direction), describe_start(state_->lookup, back)};
  describe_effects(state_->lookup.plan, direction, description);
  return description;
}

}  // namespace warpsmith
