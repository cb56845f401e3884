// How far from exact a point may be on its way through a plan.
#pragma once

#include <algorithm>

#include "projections/select/call.h"

namespace warpsmith::projections {

/// The tolerance for a point that still has stages before it. It is the finest if there is a grid, because
/// which side of an edge a point falls on decides its subgrid, and whether it takes another operation.
inline double tolerance_within(const Plan& plan, const Call& call) {
  const auto has_grid = [](const Candidate& candidate) {
    return std::ranges::count(candidate.pipeline.stages, Step::Kind::grid, &Stage::kind) > 0;
  };
  return std::ranges::any_of(plan.candidates, has_grid) ? finest_tolerance : call.tolerance;
}

}  // namespace warpsmith::projections
