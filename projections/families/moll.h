// Mollweide, on a sphere: Snyder (1987), chapter 31. His equation 2θ + sin 2θ = π sin φ has a triple root at
// the pole, so it is solved for δ = π − 2|θ|, as δ − sin δ = π(1 − |sin φ|), which loses no digits there.
#pragma once

#include "projections/math/numerics.h"
#include "projections/pipeline/projection.h"

namespace warpsmith::projections {

class Mollweide : public Projection {
 public:
  explicit Mollweide(Definition& definition) : over(definition.frame.over) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos latitude = sincos_of_latitude(phi);
    const Real target = pi * square(latitude.cos) / (1 + abs(latitude.sin));
    const Real root = cbrt(6 * target);
    Real delta = root * polynomial(square(root), {1, 1. / 60, 1. / 1400, 1. / 16000});
    iterate(12, {delta}, [&] {
      const SinCos half = sincos(0.5 * delta);
      const Real step = (angle_minus_sine(delta, 2 * half.sin * half.cos) - target) / (2 * square(half.sin));
      delta -= step;
      return needs_another_step(step / delta);
    });
    const SinCos half = sincos(select(abs(phi) >= half_pi - 1e-15, 0, 0.5 * delta));
    return {x_scale * lam * half.sin, select(phi == 0, phi, copysign(y_scale * half.cos, phi))};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real height = abs(y) / y_scale, sine = min(height, 1), cosine = sqrt((1 - sine) * (1 + sine));
    const Real theta = asin(sine), sin_2theta = 2 * sine * cosine;
    const Real gap = angle_minus_sine(2 * (half_pi - theta), sin_2theta) / pi;  // 1 − sin φ
    const Real phi = atan2(fma(2, theta, sin_2theta) / pi, sqrt(max(gap * (2 - gap), 0)));
    const Real half_width = x_scale * cosine;
    const Mask outside =
        over ? false : abs(x) > fma(pi, half_width, slack(1e-14) / max(cosine, sqrt(rounding_error())));
    const Real lam = select(cosine == 0, 0, x / half_width);
    return {over ? lam : clamp(lam, -pi, pi), copysign(phi, y), outside | (height > 1 + slack(1e-14))};
  }

  Real y_scale = sqrt(Real(2)), x_scale = y_scale / half_pi;
  bool over;
};

}  // namespace warpsmith::projections
