// Mollweide, on a sphere: Snyder (1987), chapter 31. His equation 2θ + sin 2θ = π sin φ has a triple root at
// the pole, so it is solved for δ = π − 2|θ|, as δ − sin δ = π(1 − |sin φ|), which loses no digits there.
// Error: 6 nm forward and 6 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/parallels.h"

namespace warpsmith::projections {

class Mollweide : public FastProjection {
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

  /// Near the pole δ³ goes as the square of the colatitude, so the width and the height are analytic in the
  /// colatitude to the power 2/3, and are series in it.
  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    const Profile profile(*this);
    const Real rounded_half_pi = half_pi.value(), reach = pow(half_pi, Real(2) / 3);
    const Real colatitude = (rounded_half_pi - abs(phi.radians())) + (half_pi - rounded_half_pi);
    const Real v = colatitude * fast::reciprocal_cbrt(colatitude);
    const auto latitude = [](const Real& power) { return half_pi - power * sqrt(power); };
    const Series width =
        Series::of([&](const Real& w) { return profile.width(latitude(w)) / w - 1; }, 0, reach);
    const Series height = Series::of(
        [&](const Real& w) { return profile.height(latitude(w)) / sin(latitude(w)) - 1; }, 0, reach);
    return {{width.stretch(v, v) * lam.radians(), profile.equator_width},
            {height.stretch(phi.sin(), v), profile.equator_slope}};
  }

  /// With v = tan(π/4 − |θ|/2), the colatitude goes as v to the power 3/2 near the pole, and their ratio is a
  /// series in v.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Height height(path, y, y_scale);
    const Real cosine = sqrt(height.gap * (2 - height.gap)), v = height.gap / cosine;
    // What the ratio lacks of π/2, over |sin θ|, so that the equator is exact.
    const Series shortfall = Series::of(
        [](const Real& t) {
          const Real theta = half_pi - 2 * atan(t), colatitude = acos((2 * theta + sin(2 * theta)) / pi);
          return (half_pi - colatitude / (t * sqrt(t))) / sin(theta);
        },
        0, 1, 1e-16);
    const Real phi = fma(v * sqrt(v), fma(abs(height.fraction), shortfall(v), -half_pi), half_pi);
    return {x.times(1 / x_scale) / cosine, copysign(phi, height.fraction)};
  }

  Real y_scale = sqrt(Real(2)), x_scale = y_scale / half_pi;
  bool over;
};

inline Family moll_family() {
  return {.name = "moll",
          .title = "Mollweide",
          .make = make_core<Mollweide>,
          .fast_path = {.forward = any_point, .inverse = "on the map"},
          .example = {"+proj=moll +ellps=WGS84", most_of_world}};
}

}  // namespace warpsmith::projections
