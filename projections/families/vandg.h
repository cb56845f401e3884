// Van der Grinten I, on a sphere: Snyder (1987), chapter 29. His formulas lose their digits near both axes,
// so these start again from the construction.
// Error: 12 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

/// On a map of radius 1, with r² = x² + y², every line of the graticule is a circle:
///
///   the meridian through (l, 0), where l = λ/π:                  r² = 1 − x·(1 − l²)/l
///   the parallel through (0, t), where 2t/(1 + t²) = 2|φ|/π:     y = t + κ·(r² − t²), with κ = t²/(1 + t³)
class VanDerGrinten : public Projection {
 public:
  explicit VanDerGrinten(Definition& definition) : over(definition.frame.over) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real l = lam / pi, m = (1 - l) * (1 + l);
    const Real p = abs(phi) / half_pi, t = p / (1 + sqrt(max((1 - p) * (1 + p), 0)));
    const Real kappa = square(t) / fma(square(t), t, 1), rim = p / (2 - p);
    // With x = l·ξ the parallel is y = rim − κ·m·ξ, and the meridian then is a quadratic in ξ.
    const Real a = fma(l, l, square(kappa * m)), b = m * fma(-2 * rim, kappa, 1),
               c = max((1 - rim) * (1 + rim), 0);
    const Real root = sqrt(fma(b, b, 4 * a * c));
    const Real xi = select(b > 0, 2 * c / (b + root), (root - b) / (2 * a));
    return {lam * xi, copysign(pi * fma(-kappa * m, xi, rim), phi)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real across = x / pi, up = abs(y) / pi, r2 = fma(across, across, square(up));
    // The parallel's equation is a cubic in t, whose root is y itself on the central meridian.
    Real t = min(up, 1);
    const Mask unsolved = iterate(40, {t}, [&] {
      const Real slope = max(polynomial(t, {1, 2 * r2, -3 * up}), epsilon());
      const Real step = fma(t - up, fma(-up * t, t, 1), square(across * t)) / slope;
      t -= step;
      return needs_another_step(step);
    });
    const Real inside = 1 - r2, sum = inside + hypot(inside, 2 * across);
    const Mask beyond = over ? t > 1 + slack(1e-10) : up > 1 + slack(1e-10);
    return {select(across == 0, 0, 2 * x / sum), copysign(pi * t / fma(t, t, 1), y), unsolved | beyond};
  }

  bool over;
};

inline Family vandg_family() {
  return {.name = "vandg",
          .title = "Van der Grinten I",
          .make = make_core<VanDerGrinten>,
          .example = {"+proj=vandg +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
