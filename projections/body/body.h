// From a plan and a strategy for each of its stages to one body.
#pragma once

#include "emit/trace/body.h"
#include "projections/select/call.h"
#include "projections/step/strategy.h"

namespace warpsmith::projections {

struct Fit;

/// The strategies of one call.
struct Assignment {
  Format format = Format::fp64;
  /// For each candidate, one for each of stages_for(direction); null is native. Empty means native
  /// throughout.
  std::vector<std::vector<const Strategy*>> stages;
  /// The polynomials of the fitted strategy, which are tried before everything else, or null.
  std::shared_ptr<const Fit> fit;
};

/// From one point's input columns to its output columns, for use inside a trace. Refers to the plan.
PointFunction make_function(const Plan& plan, const Call& call, const Assignment& assignment);
Body trace_body(const Plan& plan, const Call& call, const Assignment& assignment);

/// From one point's input columns to its output columns, in quadruple precision. Refers to the plan.
PointFunction make_reference(const Plan& plan, const Call& call);

}  // namespace warpsmith::projections
