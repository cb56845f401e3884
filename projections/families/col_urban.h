// Colombia Urban, EPSG method 1052: a plane at the height of a city. Its two directions are separate
// approximations, and not exact inverses of each other.
#pragma once

#include "projections/pipeline/projection.h"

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

}  // namespace warpsmith::projections
