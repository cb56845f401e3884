// Aitoff, on a sphere: Snyder and Voxland (1989). It is a hemisphere of the azimuthal equidistant projection,
// with the longitudes and the width doubled.
// Error: 8 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/aeqd.h"

namespace warpsmith::projections {

class Aitoff : public Projection {
 public:
  explicit Aitoff(Definition& definition)
      : hemisphere(definition.on_equator_of_sphere()), over(definition.frame.over) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Planar half = hemisphere.forward(0.5 * lam, phi);
    return {2 * half.x, half.y, half.failed};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Geodetic half = hemisphere.inverse(0.5 * x, y);
    const Mask outside = over ? false : fma(0.25 * x, x, square(y)) > square(half_pi) + slack(1e-10);
    return {2 * half.lam, half.phi, half.failed | outside};
  }

  AzimuthalEquidistant hemisphere;
  bool over;
};

inline Family aitoff_family() {
  return {.name = "aitoff",
          .title = "Aitoff",
          .make = make_core<Aitoff>,
          .example = {"+proj=aitoff +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
