// Gall stereographic, on a sphere: Snyder and Voxland (1989). The cylinder cuts the sphere at 45°, and each
// meridian is projected from the opposite point of the equator.
// Error: 5 nm forward and 6 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class GallStereographic : public Projection {
 public:
  explicit GallStereographic(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    return {radius * lam, (1 + radius) * tan(0.5 * phi)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    return {x / radius, 2 * atan(y / (1 + radius))};
  }

  Real radius = cos(quarter_pi);  ///< Of the cylinder.
};

inline Family gall_family() {
  return {.name = "gall",
          .title = "Gall stereographic",
          .make = make_core<GallStereographic>,
          .example = {"+proj=gall +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
