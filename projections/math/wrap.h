// Wrapping a longitude, as PROJ does.
#pragma once

#include "emit/trace/control.h"

namespace warpsmith::projections {

using namespace emit;

/// In radians, how far an angle may lie past the end of its range and still count as inside.
inline constexpr double angle_slack = 1e-12;

Mask needs_wrapping(const Real& lam);
/// Into [−π, π), always.
Real remove_turns(const Real& lam);

/// Into [−π, π]. A longitude within 1e-12 of that range stays as it is, so ±180° keep their signs.
Real wrap_longitude(const Real& lam);

/// The same, without a branch, for a longitude known to lie within ±3π.
Real wrap_longitude_once(const Real& lam);

}  // namespace warpsmith::projections
