// Loximuthal, on a sphere: Snyder and Voxland (1989). Rhumb lines from the origin are straight, and true in
// length and direction.
// Error: 8 nm forward and 10 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class Loximuthal : public Projection {
 public:
  explicit Loximuthal(Definition& definition) : lat_1(definition.parameters.latitude("lat_1", 0)) {
    definition.use_sphere();
    definition.parameters.ignore({"lat_2"});  // PROJ's test vectors give it.
    definition.parameters.require(cos(lat_1) >= 1e-8, "lat_1", "must not be a pole");
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real y = phi - lat_1;
    return {lam * width(y), y};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real scale = width(y);
    return {select(scale == 0, 0, x / scale), y + lat_1, abs(y + lat_1) > half_pi + slack(1e-10)};
  }

  /// (φ − φ₁) / (ψ − ψ₁). With sinh(ψ − ψ₁) = (sin φ − sin φ₁) / (cos φ·cos φ₁), and the difference of sines
  /// as a product, nothing cancels near the central parallel. As in PROJ, a pole has no width, and reaches
  /// 2e-8 rad.
  Real width(const Real& y) const {
    const Real phi = y + lat_1, cos_phi = cos(phi);
    const Real psi = asinh(2 * cos(fma(0.5, y, lat_1)) * sin(0.5 * y) / (cos_phi * cos(lat_1)));
    return select(abs(phi) > half_pi - slack(2e-8), 0, select(y == 0, cos(lat_1), y / psi));
  }

  Real lat_1;
};

inline Family loxim_family() {
  return {.name = "loxim",
          .title = "Loximuthal",
          .parameters = "lat_1",
          .make = make_core<Loximuthal>,
          .example = {"+proj=loxim +lat_1=40 +R=6371000", most_of_world},
          .setups = {{"+lat_1=40"}},
          .picture = {"+lat_1=40"}};
}

}  // namespace warpsmith::projections
