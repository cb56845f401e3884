// The derivatives of a function of coordinates, and the quantities of a map that follow from them.
//
// They come from the steps' own formulas. A fit or a fast path is accurate in its values, but promises
// nothing of its slopes.
#pragma once

#include "emit/math/derivatives.h"
#include "projections/step/projection.h"

namespace warpsmith::projections {

class Linearization {
 public:
  /// `body` is `function` traced with the native library. Both give inf or NaN for a bad point. `radian` is
  /// about the distance in the inputs over which the derivatives change by their own size.
  Linearization(Body body, PointFunction function, int directions, const Real& radian);

  /// Each output with its slopes, which for a bad point are inf or NaN as the output is. The inputs are
  /// traced or known.
  std::vector<Dual> at(std::span<const Real> inputs) const;

 private:
  Body body_;
  PointFunction function_;
  int directions_;
  Real radian_;
};

/// From (longitude, latitude) to PROJ's twelve factors, in its order, with angles in degrees. `unit` is the
/// radians in the unit of the inputs, and longitudes are counted from `meridian`.
PointFunction factors_of(const ProjectionStep& step, const Real& unit, const Real& meridian);

/// How an end of a job measures directions.
struct VectorFrame {
  /// The radians in the unit of a geographic end, where components are eastward and northward. Otherwise 0.
  double unit = 0;
  bool latitude_first = false;
  double es = 0;
};

/// From (x, y, u, v) to the vector of the same length that points along the image of (u, v).
PointFunction vector_turner(Linearization job, const VectorFrame& from, const VectorFrame& to);

}  // namespace warpsmith::projections
