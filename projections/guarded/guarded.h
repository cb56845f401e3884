// The guarded strategies. Each computes the points that pass its guard in a cheaper way, and gives every
// other point the native formulas' bits. Their IDs, domains and bounds are vibeProj's.
#pragma once

#include "projections/step/strategy.h"

namespace warpsmith::projections {

/// Errors in angles become lengths through the semi-major axis, so the bounds hold up to this one.
inline constexpr double max_guarded_scale = 6'400'000;

/// Where a setup that one covers fails its guard, its step is the stage's own.
std::vector<Strategy> guarded_strategies();

}  // namespace warpsmith::projections
