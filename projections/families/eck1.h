// Eckert I, on a sphere: Snyder and Voxland (1989). The meridians are straight, and bend at the equator.
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class EckertI : public Projection {
 public:
  explicit EckertI(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    return {scale * lam * width(phi), scale * phi};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real phi = y / scale;
    return {x / (scale * width(phi)), phi};
  }

  static Real width(const Real& phi) { return 1 - abs(phi) / pi; }

  Real scale = sqrt(8 / (3 * pi));
};

inline Family eck1_family() {
  return {.name = "eck1",
          .title = "Eckert I",
          .make = make_core<EckertI>,
          .example = {"+proj=eck1 +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
