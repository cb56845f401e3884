// PROJ's treatment of geographic coordinates on their way into and out of a step.
#pragma once

#include "projections/math/wrap.h"
#include "projections/step/step.h"

namespace warpsmith::projections {

/// What PROJ does before any step that takes radians: fails a latitude more than 1e-12 past a pole or a
/// longitude beyond ±10, clamps the latitude and, unless `over`, wraps the longitude.
void admit_geographic(Point& point, bool over = false);

}  // namespace warpsmith::projections
