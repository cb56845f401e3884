// One call of a plan: its direction, its columns and its units.
#pragma once

#include "projections/select/plan.h"

namespace warpsmith::projections {

/// Which of the optional columns a call has. A kernel's columns are in the order x, y, z, t.
struct Columns {
  bool z_in = false, t_in = false, z_out = false, t_out = false;

  int input_count() const { return 2 + z_in + t_in; }
  int output_count() const { return 2 + z_out + t_out; }
  bool operator==(const Columns&) const = default;
};

/// What a call computes, whichever way.
struct Call {
  Direction direction = Direction::forward;
  Columns columns;
  bool radians = false;
  std::optional<double> epoch;
  /// In metres from the exact answer.
  double tolerance = finest_tolerance;

  bool operator==(const Call&) const = default;
};

/// The size of the caller's unit in that of a pipeline's end.
inline Real caller_unit(const Call& call, Units end) {
  if (end == Units::radians && !call.radians) return degree;
  return end == Units::degrees && call.radians ? 1 / degree : 1;
}

/// The factor from the call's input x and y to what its pipelines take.
inline Real to_pipeline_units(const Plan& plan, const Call& call) {
  return caller_unit(call, call.direction == Direction::forward ? plan.source_units : plan.target_units);
}

}  // namespace warpsmith::projections
