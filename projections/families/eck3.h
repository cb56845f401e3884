// Eckert III, on a sphere: Snyder and Voxland (1989). The parallels are evenly spaced, and the meridians are
// halves of ellipses.
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class EckertIII : public Projection {
 public:
  explicit EckertIII(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    return {scale * lam * width(phi), 2 * scale * phi};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real phi = y / (2 * scale);
    return {x / (scale * width(phi)), phi};
  }

  /// 1 + √(1 − (2φ/π)²), in factors that keep their digits at the poles.
  static Real width(const Real& phi) { return 1 + sqrt(max((half_pi - phi) * (half_pi + phi), 0)) / half_pi; }

  Real scale = 2 / sqrt(pi * (4 + pi));
};

inline Family eck3_family() {
  return {.name = "eck3",
          .title = "Eckert III",
          .make = make_core<EckertIII>,
          .example = {"+proj=eck3 +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
