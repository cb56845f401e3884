// Mixed precision for the coordinates of a point: see emit/precision/economy.h.
#pragma once

#include "emit/precision/leeway.h"
#include "projections/step/step.h"

namespace warpsmith::projections {

/// How many metres of a call's tolerance are left for cheaper arithmetic, after an error that was measured
/// and the roundings that a sample of points does not show.
double spare_metres(double tolerance, double measured_error);

/// The metres in one unit of a height that these stages give, or more.
double height_metres(const std::vector<Stage>& stages);

/// Runs `transform`, which returns where it has succeeded, with the cheapest arithmetic that the leeway
/// allows. The boxes are of x, y, z and t.
Mask economized(Point& point, const Leeway& leeway, const std::function<Mask(Point&)>& transform);

}  // namespace warpsmith::projections
