// Wagner VII, on a sphere: Snyder and Voxland (1989). It is the part of Lambert's azimuthal equal-area
// projection within 65° of the equator and 60° of the meridian, enlarged. Its scales have five decimals, as
// in PROJ, which has no inverse.
// Error: 8 nm forward and 12 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/laea.h"

namespace warpsmith::projections {

class WagnerVII : public Projection {
 public:
  explicit WagnerVII(Definition& definition)
      : lambert(definition.on_equator_of_sphere()), over(definition.frame.over) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Planar part = lambert.forward(lam / 3, asin(pole_sine * sin(phi)));
    return {x_scale * part.x, y_scale * part.y};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Geodetic part = lambert.inverse(x / x_scale, y / y_scale);
    const Real lam = 3 * part.lam, sin_phi = sin(part.phi) / pole_sine;
    const Mask outside = over ? false : abs(lam) > pi + 4 * slack(2.5e-11);
    return {over ? lam : clamp(lam, -pi, pi), clamped_asin(sin_phi),
            part.failed | outside | (abs(sin_phi) > 1 + slack(1e-14))};
  }

  LambertAzimuthalEqualArea lambert;
  Real pole_sine = sin(65 * degree), x_scale = 2.66723, y_scale = 1.24104;
  bool over;
};

inline Family wag7_family() {
  return {.name = "wag7",
          .title = "Wagner VII",
          .make = make_core<WagnerVII>,
          .example = {"+proj=wag7 +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
