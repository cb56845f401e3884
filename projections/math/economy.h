// Mixed precision for maps of the plane: see emit/precision/economy.h.
#pragma once

#include <algorithm>
#include <cmath>

#include "emit/precision/economy.h"
#include "projections/math/portable.h"
#include "warpsmith/transformer.h"

namespace warpsmith::projections {

/// How many metres of a tolerance are left for cheaper arithmetic, after an error that was measured and the
/// roundings that a sample of points does not show. It comes in steps, so that like jobs get the same kernel.
inline double spare_metres(double tolerance, double measured_error) {
  const double share = std::max(0.4, std::ceil(10 * measured_error / tolerance) / 10);
  return std::max(0.03 * tolerance, (0.9 - share) * tolerance - 0.3 * finest_tolerance);
}

/// `metres` are those in one unit of either result.
inline Leeway plane_leeway(const Bounds& box, double metres, double budget) {
  return {.boxes = {{{box.xmin, box.xmax}, {box.ymin, box.ymax}, {}}},
          .metres = {metres, metres, 0},
          .budget = budget};
}

/// For a `compute` that reads and assigns x and y, and nothing else.
inline Mask economized(Real& x, Real& y, const Leeway& leeway, const std::function<Mask()>& compute) {
  Real z = 0;
  return emit::economized({x, y, z}, leeway, compute);
}

}  // namespace warpsmith::projections
