// Craster parabolic, or Putniņš P4, on a sphere: Snyder and Voxland (1989). With s = sin(φ/3), their
// 2·cos(2φ/3) − 1 is 1 − 4s².
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class CrasterParabolic : public Projection {
 public:
  explicit CrasterParabolic(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real s = sin(phi / 3);
    return {x_scale * lam * fma(-4 * s, s, 1), y_scale * s};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real s = y / y_scale;
    return {x / (x_scale * fma(-4 * s, s, 1)), 3 * asin(s)};
  }

  Real x_scale = sqrt(3 / pi), y_scale = sqrt(3 * pi);
};

inline Family crast_family() {
  return {.name = "crast",
          .title = "Craster parabolic",
          .make = make_core<CrasterParabolic>,
          .example = {"+proj=crast +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
