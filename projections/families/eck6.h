// Eckert VI, on a sphere: Snyder (1987), chapter 32.
#pragma once

#include "projections/math/numerics.h"
#include "projections/pipeline/projection.h"

namespace warpsmith::projections {

class EckertVI : public Projection {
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

  Real area = 1 + half_pi, scale = 1 / sqrt(2 + pi);
};

}  // namespace warpsmith::projections
