// Eckert IV, on a sphere: Snyder (1987), chapter 32. His equation θ + sin θ(cos θ + 2) = (2 + π/2) sin φ has
// a double root at the pole, so it is solved for δ = π/2 − |θ|, which loses no digits there.
// Error: 4 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/parallels.h"

namespace warpsmith::projections {

class EckertIV : public FastProjection {
 public:
  explicit EckertIV(Definition& definition) : over(definition.frame.over) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos latitude = sincos_of_latitude(phi);
    const Real target = area * square(latitude.cos) / (1 + abs(latitude.sin));
    const Real root = sqrt(target);
    Real delta = root / polynomial(root, {1, 0.31, -0.107});
    iterate(12, {delta}, [&] {
      const SinCos trig = sincos(delta);
      const Real step = (cap_area(delta, trig) - target) / (2 * trig.sin * (1 + trig.sin));
      delta -= step;
      return needs_another_step(step / delta);
    });
    const SinCos trig = sincos(delta);
    return {x_scale * lam * (1 + trig.sin), select(phi == 0, phi, copysign(y_scale * trig.cos, phi))};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    // As in PROJ, a point within 1e-12 of the pole's line is on it.
    const Real height = abs(y) / y_scale, sine = select(height >= 1 - 1e-12, 1, height);
    const Real cosine = sqrt((1 - sine) * (1 + sine)), theta = asin(sine);
    const Real gap = cap_area(half_pi - theta, {cosine, sine}) / area;  // 1 − sin φ
    const Real phi = atan2(fma(sine, cosine + 2, theta) / area, sqrt(max(gap * (2 - gap), 0)));
    const Real lam = x / (x_scale * (1 + cosine));
    const Mask outside = over ? false : abs(lam) > pi + 4 * slack(2.5e-11);
    return {over ? lam : clamp(lam, -pi, pi), copysign(phi, y), outside | (height > 1 + slack(1e-14))};
  }

  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    return parallels_forward(*this, lam, phi);
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    return pole_line_inverse(*this, path, x, y);
  }

  Real area = 2 + half_pi;
  Real x_scale = 2 / sqrt(pi * (4 + pi)), y_scale = pi * x_scale;
  bool over;

 private:
  /// (2 + π/2)(1 − |sin φ|), as a function of δ.
  static Real cap_area(const Real& delta, const SinCos& trig) {
    return fma(-trig.sin, trig.cos, delta) + 2 * square(trig.sin) / (1 + trig.cos);
  }
};

inline Family eck4_family() {
  return {.name = "eck4",
          .title = "Eckert IV",
          .make = make_core<EckertIV>,
          .fast_path = {.forward = any_point, .inverse = "on the map"},
          .example = {"+proj=eck4 +ellps=WGS84", most_of_world},
          .setups = {{"+lon_0=150"}}};
}

}  // namespace warpsmith::projections
