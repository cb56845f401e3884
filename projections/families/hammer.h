// Hammer, on a sphere: Snyder and Voxland (1989). It is Lambert's azimuthal equal-area projection of the
// longitudes times +W, widened again. +M trades height for width. PROJ's inverse overlooks +M, and this one
// does not.
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/laea.h"

namespace warpsmith::projections {

class Hammer : public Projection {
 public:
  explicit Hammer(Definition& definition)
      : lambert(definition.on_equator_of_sphere()),
        w(abs(definition.parameters.number("W", 0.5))),
        m(abs(definition.parameters.number("M", 1))) {
    definition.parameters.require(w > 0, "W", "must not be zero");
    definition.parameters.require(m > 0, "M", "must not be zero");
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Planar part = lambert.forward(w * lam, phi);
    return {part.x * (m / w), part.y / m, part.failed};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Geodetic part = lambert.inverse(x * (w / m), y * m);
    return {part.lam / w, part.phi, part.failed};
  }

  LambertAzimuthalEqualArea lambert;
  Real w, m;
};

inline Family hammer_family() {
  return {.name = "hammer",
          .title = "Hammer, and Eckert-Greifendorff",
          .parameters = "W M",
          .make = make_core<Hammer>,
          .example = {"+proj=hammer +R=6371000", most_of_world},
          .setups = {{""}, {"+W=0.25 +M=1.1 +R=6371000"}}};
}

}  // namespace warpsmith::projections
