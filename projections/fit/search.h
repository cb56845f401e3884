// Finds the shortest patch for a problem, and accepts it only after a check on other points.
#pragma once

#include "projections/fit/problem.h"

namespace warpsmith::projections {

/// A patch of at most that many fp64 instructions, which has kept its tolerance with room to spare.
/// If there is none, `rejection` says why.
std::optional<FitPatch> find_patch(const FitProblem& problem, int most_instructions, std::string& rejection);

}  // namespace warpsmith::projections
