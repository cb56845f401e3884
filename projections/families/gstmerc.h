// Gauss-Schreiber transverse Mercator, or Gauss-Laborde Réunion: the transverse Mercator projection of
// Gauss's conformal sphere. As in PROJ, the far hemisphere is folded onto the near one.
// Error: 2 nm forward and 2 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class GaussSchreiber : public Projection {
 public:
  explicit GaussSchreiber(const Definition& definition)
      : gauss(definition.ellipsoid, definition.lat_0),
        scale(definition.k_0 * gauss.radius),
        chi_0(atan2(gauss.origin.sin, gauss.origin.cos)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos chi = gauss.to_sphere(phi), longitude = sincos(gauss.exponent * lam);
    const Real across = chi.cos * longitude.cos;
    return {scale * asinh(chi.cos * longitude.sin / hypot(chi.sin, across)),
            scale * (atan(chi.sin / across) - chi_0)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real sinh_eta = sinh(x / scale);
    const SinCos along = sincos(y / scale + chi_0);
    return {atan(sinh_eta / along.cos) / gauss.exponent,
            gauss.from_tangent(along.sin / hypot(sinh_eta, along.cos))};
  }

  GaussSphere gauss;
  Real scale;
  Real chi_0;  ///< The origin's latitude on the sphere.
};

inline Family gstmerc_family() {
  return {.name = "gstmerc",
          .title = "Gauss-Schreiber transverse Mercator",
          .make = make_core<GaussSchreiber>,
          .example = {"+proj=gstmerc +lat_0=-21.1166666666667 +lon_0=55.5333333333333 +x_0=160000 +y_0=50000 "
                      "+ellps=intl",
                      {55.1, -21.5, 55.9, -20.8}},
          .setups = {{"+lat_0=-21.1 +lon_0=55.5 +k=0.9999", {0, -80, 110, 80}}},
          .picture = {"", {-60, -90, 60, 90}}};
}

}  // namespace warpsmith::projections
