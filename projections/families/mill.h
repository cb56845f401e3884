// Miller cylindrical, on a sphere: Snyder (1987), chapter 11. It is Mercator's projection of four fifths of
// the latitude, stretched back by five fourths, so that the poles are on the map. Error: 0 nm forward and 0
// nm back, at worst in the example's box, against quadruple precision.
// Error: 6 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class Miller : public FastProjection {
 public:
  explicit Miller(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    return {lam, asinh(tan(shrink * phi)) / shrink};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    return {x, atan(sinh(shrink * y)) / shrink};
  }

  /// asinh(tan α) = log((1 + sin α) / cos α), which is one division and no root.
  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    const SinCos alpha = fast::sincos(shrink * phi.radians());
    return {{lam.radians()}, {asinh_of_slope(alpha.sin, alpha.cos, 1), 1 / shrink}};
  }

  /// tan(α/2) = tanh(ψ/2) = m / (m + 2) with m = exp ψ − 1, and the division is the arc tangent's own.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real psi = y.times(shrink), m = fast::expm1(abs(psi));
    path.require(abs(psi) < asinh(tan(shrink * half_pi)) - 1e-6);
    return {x.get(), copysign(fast::atan2_right(m, m + 2) * (2 / shrink), psi)};
  }

  Real shrink = Real(4) / 5;
};

inline Family mill_family() {
  return {.name = "mill",
          .title = "Miller cylindrical",
          .make = make_core<Miller>,
          .fast_path = {.forward = any_point, .inverse = "on the map"},
          .example = {"+proj=mill +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
