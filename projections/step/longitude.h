// PROJ's treatment of geographic coordinates on their way into and out of a step.
#pragma once

#include "projections/step/step.h"

namespace warpsmith::projections {

/// Into [−π, π]. A longitude within 1e-12 of that range stays as it is, so ±180° keep their signs.
Real wrap_longitude(const Real& lam);

/// The same, without a branch, for a longitude known to lie within ±3π.
Real wrap_longitude_once(const Real& lam);

/// What PROJ does before any step that takes radians: fails a latitude more than 1e-12 past a pole or a
/// longitude beyond ±10, clamps the latitude and, unless `over`, wraps the longitude.
void admit_geographic(Point& point, bool over = false);

}  // namespace warpsmith::projections
