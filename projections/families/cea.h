// Cylindrical equal-area: Snyder (1987), chapter 10.
// Error: 4 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/parallels.h"

namespace warpsmith::projections {

class CylindricalEqualArea : public FastProjection {
 public:
  explicit CylindricalEqualArea(const Definition& definition)
      : authalic(definition.ellipsoid),
        k_0(definition.parameters.has("lat_ts") ? definition.true_scale_radius() : definition.k_0) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    return {k_0 * lam, authalic.q(sin(phi)) * (0.5 / k_0)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real sin_xi = y * (2 * k_0 / authalic.q_pole);
    return {x * (1 / k_0), authalic.from_sine(sin_xi), abs(sin_xi) > 1 + slack(1e-10)};
  }

  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    return parallels_forward(*this, lam, phi);
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    return pole_line_inverse(*this, path, x, y);
  }

  AuthalicLatitude authalic;
  Real k_0;  ///< The scale along the equator.
};

inline Family cea_family() {
  return {.name = "cea",
          .title = "Cylindrical equal-area",
          .parameters = "lat_ts",
          .make = make_core<CylindricalEqualArea>,
          .fast_path = {.forward = any_point, .inverse = "on the map"},
          .example = {"+proj=cea +lat_ts=30 +ellps=WGS84", most_of_world},
          .setups = {{"+lat_ts=30"}, {"+a=71492000 +b=66854000"}},
          .picture = {"+lat_ts=30"}};
}

}  // namespace warpsmith::projections
