// Directions on an auxiliary sphere, as the azimuthal and oblique variants end their inverses.
#pragma once

#include "projections/general/variant.h"
#include "projections/math/geometry.h"

namespace warpsmith::projections {

/// A direction of moderate length that is not at a pole.
struct Bearing {
  Bearing(HotPath& path, const Global& direction)
      : parallel(sqrt(fma(direction.x, direction.x, square(direction.y)))),
        longitude(fast::atan2(direction.y, direction.x)),
        latitude(fast::atan2_right(direction.z, parallel)) {
    path.require(parallel > 1e-7);
  }

  Real parallel;  ///< The distance from the axis.
  Real longitude, latitude;
};

/// The inverse stereographic projection, at a length of 1 + tan²(c/2).
struct Stereogram {
  Stereogram(HotPath& path, const Scaled& x, const Scaled& y, const Real& scale) {
    const Real east = x.times(2 / scale), north = y.times(2 / scale), chord2 = fma(east, east, square(north));
    path.require(chord2 < 1e6);
    local = {east, north, fma(chord2, -0.25, 1)};
    length = fma(chord2, 0.25, 1);
  }

  Local local;
  Real length;
};

}  // namespace warpsmith::projections
