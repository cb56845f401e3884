// From a plan and the resolver's decisions to one kernel.
#pragma once

#include "emit/trace/body.h"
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

  bool operator==(const Call&) const = default;
};

/// How one stage is computed. By default it is the step's own formulas on the platform's math library.
struct StageRecipe {
  /// The general fast variant, with our own math library behind it.
  bool general = false;
  /// Or else a step to run in place of the stage's: a guarded variant.
  std::shared_ptr<const Step> substitute;
};

struct Fit;

struct Recipe {
  Format format = Format::fp64;
  /// For each candidate, one entry for each of stages_for(direction). Empty means native throughout.
  std::vector<std::vector<StageRecipe>> stages;
  /// Polynomials tried before everything else, or null.
  std::shared_ptr<const Fit> fit;
};

/// Whether the stage is worth a decision: a projection, or a datum step that calls special functions.
/// Every such stage has a general variant.
bool has_variants(const Stage& stage);

/// The factor from the call's input x and y to what its pipelines take.
Real to_pipeline_units(const Plan& plan, const Call& call);

Body trace_body(const Plan& plan, const Call& call, const Recipe& recipe);

/// From one point's input columns to its output columns, in quadruple precision. Refers to both arguments.
PointFunction make_reference(const Plan& plan, const Call& call);

}  // namespace warpsmith::projections
