// The inverse of a projection that has no formula for one.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

/// Newton's method on `projection.forward`, with a Jacobian of differences. Fails where it does not converge.
Geodetic invert_numerically(const Projection& projection, const Real& x, const Real& y, Geodetic guess);

}  // namespace warpsmith::projections
