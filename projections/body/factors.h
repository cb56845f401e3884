// A projection's distortion: its scales, its convergence and Tissot's indicatrix, as in Snyder (1987),
// chapter 4.
#pragma once

#include "emit/trace/body.h"
#include "projections/step/projection.h"

namespace warpsmith::projections {

/// From (longitude, latitude) to PROJ's twelve factors, in its order, with angles in degrees. `unit` is the
/// radians in the unit of the inputs, and longitudes are counted from `meridian`.
PointFunction factors_of(const ProjectionStep& step, const Real& unit, const Real& meridian);

}  // namespace warpsmith::projections
