// Colombia Urban, EPSG method 1052: a plane at the height of a city. Its two directions are separate
// approximations, and not exact inverses of each other.
// Error: 2 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class ColombiaUrban : public Projection {
 public:
  explicit ColombiaUrban(const Definition& definition)
      : ellipsoid(definition.ellipsoid),
        lat_0(definition.lat_0),
        height(definition.parameters.number("h_0", 0) / ellipsoid.a),
        nu_0(ellipsoid.normal_radius(sin(lat_0))),
        rho_0(ellipsoid.meridional_radius(sin(lat_0))),
        curvature(tan(lat_0) / (2 * rho_0 * nu_0)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real arc = lam * ellipsoid.parallel_radius(sincos(phi));
    const Real lift = 1 + height / ellipsoid.meridional_radius(sin(0.5 * (phi + lat_0)));
    return {(1 + height / nu_0) * arc, lift * rho_0 * fma(curvature, square(arc), phi - lat_0)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real arc = x / (1 + height);
    const Real phi = lat_0 + (y / (rho_0 * (1 + height / ellipsoid.one_es)) - curvature * square(arc));
    return {arc / ellipsoid.parallel_radius(sincos(phi)), phi};
  }

  Ellipsoid ellipsoid;
  Real lat_0, height;
  Real nu_0, rho_0;  ///< The radii of curvature at the origin.
  Real curvature;    ///< EPSG's B.
};

inline Family col_urban_family() {
  return {.name = "col_urban",
          .title = "Colombia Urban",
          .parameters = "h_0",
          .make = make_core<ColombiaUrban>,
          .example = {"+proj=col_urban +lat_0=4.68048611111111 +lon_0=-74.1465916666667 +x_0=92334.879 "
                      "+y_0=109320.965 +h_0=2550 +ellps=GRS80",
                      {-74.3, 4.4, -73.9, 4.9}},
          .setups = {{"+lat_0=4.68 +lon_0=-74.15 +h_0=2550", {-76, 3, -72, 7}}},
          .picture = {"+lat_0=4.7 +lon_0=-74 +h_0=2550", {-78, 0, -70, 8}}};
}

}  // namespace warpsmith::projections
