// Eckert VI, on a sphere: Snyder (1987), chapter 32.
// Error: 4 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/parallels.h"

namespace warpsmith::projections {

class EckertVI : public FastProjection {
 public:
  explicit EckertVI(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real target = area * sin(phi);
    Real theta = phi;
    iterate(12, {theta}, [&] {
      const SinCos trig = sincos(theta);
      const Real step = (theta + trig.sin - target) / (1 + trig.cos);
      theta -= step;
      return needs_another_step(step);
    });
    return {scale * lam * (1 + cos(theta)), 2 * scale * theta};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real theta = y / (2 * scale);
    const SinCos trig = sincos(theta);
    const Real sin_phi = (theta + trig.sin) / area;
    return {x / (scale * (1 + trig.cos)), clamped_asin(sin_phi), abs(sin_phi) > 1 + slack(1e-14)};
  }

  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    return parallels_forward(*this, lam, phi);
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    return pole_line_inverse(*this, path, x, y);
  }

  Real area = 1 + half_pi, scale = 1 / sqrt(2 + pi);
};

inline Family eck6_family() {
  return {.name = "eck6",
          .title = "Eckert VI",
          .make = make_core<EckertVI>,
          .fast_path = {.forward = any_point, .inverse = "on the map"},
          .example = {"+proj=eck6 +ellps=WGS84", most_of_world}};
}

}  // namespace warpsmith::projections
