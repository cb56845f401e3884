// Quartic authalic, on a sphere: Snyder and Voxland (1989).
// Error: 8 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class QuarticAuthalic : public Projection {
 public:
  explicit QuarticAuthalic(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos half = sincos(0.5 * phi);
    return {lam * doubled(half).cos / half.cos, 2 * half.sin};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real sine = 0.5 * y;
    return {x * sqrt(max(fma(-sine, sine, 1), 0)) / fma(-y, sine, 1), 2 * clamped_asin(sine),
            abs(sine) > 1 + slack(1e-14)};
  }
};

inline Family qua_aut_family() {
  return {.name = "qua_aut",
          .title = "Quartic authalic",
          .make = make_core<QuarticAuthalic>,
          .example = {"+proj=qua_aut +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
