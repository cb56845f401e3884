// Winkel tripel, on a sphere: the mean of the Aitoff and equirectangular projections (Snyder and Voxland
// 1989).
#pragma once

#include "projections/math/geometry.h"

namespace warpsmith::projections {

class WinkelTripel : public Projection {
 public:
  explicit WinkelTripel(Definition& definition)
      : cos_1(cos(definition.parameters.latitude("lat_1", acos(1 / half_pi)))) {
    definition.use_sphere();
    definition.parameters.require(cos_1 > 1e-10, "lat_1", "must not be a pole");
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos half = sincos(0.5 * lam), latitude = sincos(phi);
    const Real east = latitude.cos * half.sin, sine = hypot(east, latitude.sin);
    const Real k = select(sine == 0, 1, atan2(sine, latitude.cos * half.cos) / sine);
    return {fma(k, east, cos_1 / 2 * lam), 0.5 * fma(k, latitude.sin, phi)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real phi = clamp(y, -half_pi, half_pi);
    return invert_numerically(*this, x, y,
                              {clamp(2 * x / (cos_1 + 1 - square(phi / half_pi)), -pi, pi), phi});
  }

  Real cos_1;  ///< Of the equirectangular half's standard parallel.
};

}  // namespace warpsmith::projections
