// Turns vector fields, such as winds, from one end of a job to the other.
#pragma once

#include "projections/body/linearization.h"

namespace warpsmith::projections {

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
