// Wagner IV, on a sphere: Snyder and Voxland (1989). It is the part of Mollweide's ellipse up to θ = 60°,
// enlarged to the true area.
// Error: 9 nm forward and 12 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

/// x = x_scale·λ·cos θ and y = y_scale·sin θ, where 2θ + sin 2θ = area·sin φ. The area is less than π, so the
/// pole is a line, and the equation has a simple root there.
class TruncatedEllipse : public Projection {
 public:
  TruncatedEllipse(Definition& definition, const Real& width, const Real& height, const Real& total)
      : x_scale(width), y_scale(height), area(total), over(definition.frame.over) {
    definition.use_sphere();
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real target = area * sin(phi);
    Real theta = target / 4;
    iterate(16, {theta}, [&] {
      const SinCos trig = sincos(theta);
      const Real step = (2 * fma(trig.sin, trig.cos, theta) - target) / (4 * square(trig.cos));
      theta -= step;
      return needs_another_step(4 * step);
    });
    const SinCos trig = sincos(theta);
    return {x_scale * lam * trig.cos, y_scale * trig.sin};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real sine = y / y_scale, cosine = sqrt((1 - sine) * (1 + sine));
    const Real lam = x / (x_scale * cosine), sin_phi = 2 * fma(sine, cosine, asin(sine)) / area;
    const Mask outside = over ? false : abs(lam) > pi + 4 * slack(2.5e-11);
    return {over ? lam : clamp(lam, -pi, pi), clamped_asin(sin_phi),
            outside | (abs(sin_phi) > 1 + slack(1e-14))};
  }

  Real x_scale, y_scale, area;
  bool over;
};

inline std::unique_ptr<const Projection> make_wag4(Definition& definition) {
  const Real theta = pi / 3, area = 2 * theta + sin(2 * theta), radius = sqrt(two_pi * sin(theta) / area);
  return std::make_unique<TruncatedEllipse>(definition, radius / half_pi, radius / sin(theta), area);
}

inline Family wag4_family() {
  return {.name = "wag4",
          .title = "Wagner IV",
          .make = make_wag4,
          .example = {"+proj=wag4 +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
