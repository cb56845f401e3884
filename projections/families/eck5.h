// Eckert V, on a sphere: Snyder and Voxland (1989). It is the mean of the sinusoidal and the plate carrée,
// scaled to the true total area.
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class EckertV : public Projection {
 public:
  explicit EckertV(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    return {scale * lam * (1 + cos(phi)), 2 * scale * phi};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real phi = y / (2 * scale);
    return {x / (scale * (1 + cos(phi))), phi};
  }

  Real scale = 1 / sqrt(2 + pi);
};

inline Family eck5_family() {
  return {.name = "eck5",
          .title = "Eckert V",
          .make = make_core<EckertV>,
          .example = {"+proj=eck5 +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
