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

/// The part of the tolerance that the projections at the ends may take between them.
inline constexpr double ends_part = 0.95;

/// The tolerance for each datum shift that runs as a small change. It is what the ends leave, or what the
/// cheaper arithmetic of a single candidate does. Many candidates with no projection may take most of it.
inline double shift_tolerance(const Plan& plan, const Call& call, double granted_part) {
  double part = 0.8, shifts = 1;
  for (const Candidate& candidate : plan.candidates) {
    const std::vector<Stage>& stages = candidate.pipeline.stages;
    const auto count = [&](Step::Kind kind) { return std::ranges::count(stages, kind, &Stage::kind); };
    if (count(Step::Kind::projection) > 0 || !plan.chooser) part = 1 - ends_part;
    shifts = std::max(shifts, static_cast<double>(count(Step::Kind::geocentric)) / 2);
  }
  return tolerance_within(plan, call) * std::max(part, granted_part) / shifts;
}

}  // namespace warpsmith::projections
