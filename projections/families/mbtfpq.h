// McBryde-Thomas flat-polar quartic, on a sphere: Snyder and Voxland (1989). With h half their θ, sin h + sin
// 2h = (1 + √2/2)·sin φ.
// Error: 17 nm forward and 10 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class FlatPolarQuartic : public Projection {
 public:
  explicit FlatPolarQuartic(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real target = area * sin(phi);
    Real h = 0.5 * phi;
    iterate(12, {h}, [&] {
      const SinCos half = sincos(h), whole = doubled(half);
      const Real step = (half.sin + whole.sin - target) / fma(2, whole.cos, half.cos);
      h -= step;
      return needs_another_step(4 * step);
    });
    const SinCos half = sincos(h);
    return {x_scale * lam * width(half), y_scale * half.sin};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real sine = y / y_scale;
    const SinCos half = {sine, sqrt(fma(-sine, sine, 1))};
    const Real sin_phi = (sine + doubled(half).sin) / area;
    return {x / (x_scale * width(half)), clamped_asin(sin_phi), abs(sine) > sin(quarter_pi) + slack(1e-7)};
  }

  static Real width(const SinCos& half) { return 1 + 2 * doubled(half).cos / half.cos; }

  Real area = 1 + sin(quarter_pi);
  Real x_scale = 1 / sqrt(6 * area), y_scale = 6 * x_scale;
};

inline Family mbtfpq_family() {
  return {.name = "mbtfpq",
          .title = "McBryde-Thomas flat-polar quartic",
          .make = make_core<FlatPolarQuartic>,
          .example = {"+proj=mbtfpq +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
