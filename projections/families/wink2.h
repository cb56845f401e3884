// Winkel II, on a sphere: the mean of the equirectangular projection and of Mollweide's, scaled to the same
// height. That is PROJ's reading; Winkel's own has evenly spaced parallels.
// Within 0.1° of a pole PROJ's iteration gives up and takes the pole's width, and its test vectors expect
// that.
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/moll.h"

namespace warpsmith::projections {

class WinkelII : public Projection {
 public:
  explicit WinkelII(Definition& definition)
      : mollweide(definition), cos_1(cos(definition.parameters.latitude("lat_1", 0))) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Mask polar = abs(phi) > cap;
    const SinCos theta = auxiliary(select(polar, copysign(half_pi, phi), phi));
    return {0.5 * lam * (theta.cos + cos_1), fma(quarter_pi, theta.sin, 0.5 * phi)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real northing = clamp(y, -half_pi, half_pi);
    Real phi = northing;
    const Mask failed = iterate(20, {phi}, [&] {
      // By Mollweide's equation, sin θ grows at the rate π·cos φ / (4·cos θ).
      const SinCos theta = auxiliary(phi);
      const Real slope = 0.5 + square(quarter_pi) * cos(phi) / max(theta.cos, 1e-8);
      const Real step = (fma(quarter_pi, theta.sin, 0.5 * phi) - northing) / slope;
      phi = clamp(phi - step, -half_pi, half_pi);
      return needs_another_step(step);
    });
    const Mask polar = abs(y) > quarter_pi + cap / 2;
    const Real lam = 2 * x / (select(polar, 0, auxiliary(phi).cos) + cos_1);
    const Mask outside = mollweide.over ? false : abs(lam) > pi + 4 * slack(2.5e-11);
    return {mollweide.over ? lam : clamp(lam, -pi, pi),
            select(polar, copysign(2 * abs(northing) - half_pi, y), phi),
            failed | outside | (abs(y) > half_pi + slack(1e-10))};
  }

  /// Mollweide's θ.
  SinCos auxiliary(const Real& phi) const {
    const Planar point = mollweide.forward(1, phi);
    return {point.y / mollweide.y_scale, point.x / mollweide.x_scale};
  }

  Real cap = 89.9232379 * degree;  ///< Beyond this latitude, θ is a right angle.
  Mollweide mollweide;
  Real cos_1;  ///< Of the equirectangular half's standard parallel.
};

inline Family wink2_family() {
  return {.name = "wink2",
          .title = "Winkel II",
          .parameters = "lat_1",
          .make = make_core<WinkelII>,
          .example = {"+proj=wink2 +R=6371000", most_of_world},
          .setups = {{"+lat_1=50.46"}}};
}

}  // namespace warpsmith::projections
