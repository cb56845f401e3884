// Eckert II, on a sphere: Snyder and Voxland (1989). It has the straight meridians of Eckert I, and is equal-
// area.
// Error: 6 nm forward and 10 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class EckertII : public Projection {
 public:
  explicit EckertII(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real width = sqrt(fma(abs(sin(phi)), -3, 4));
    return {x_scale * lam * width, copysign(y_scale * (2 - width), phi)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real width = 2 - abs(y) / y_scale, sin_phi = (2 - width) * (2 + width) / 3;
    return {x / (x_scale * width), copysign(clamped_asin(sin_phi), y),
            (width < 0) | (sin_phi > 1 + slack(1e-7))};
  }

  Real x_scale = 2 / sqrt(6 * pi), y_scale = sqrt(two_pi / 3);
};

inline Family eck2_family() {
  return {.name = "eck2",
          .title = "Eckert II",
          .make = make_core<EckertII>,
          .example = {"+proj=eck2 +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
