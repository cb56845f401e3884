// Equidistant cylindrical (plate carrée): EPSG methods 1028 and 1029.
// Error: 5 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/parallels.h"

namespace warpsmith::projections {

class EquidistantCylindrical : public FastProjection {
 public:
  explicit EquidistantCylindrical(const Definition& definition)
      : meridian(definition.ellipsoid),
        parallel_radius(definition.true_scale_radius()),
        origin_distance(meridian.distance(definition.lat_0)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    return {parallel_radius * lam, meridian.distance(phi) - origin_distance};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    return {x * (1 / parallel_radius), meridian.latitude(y + origin_distance)};
  }

  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    return parallels_forward(*this, lam, phi);
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    return meridional_inverse(*this, path, x, y);
  }

  MeridianArc meridian;
  Real parallel_radius, origin_distance;
};

inline Family eqc_family() {
  return {.name = "eqc",
          .title = "Equidistant cylindrical",
          .parameters = "lat_ts",
          .make = make_core<EquidistantCylindrical>,
          .fast_path = {.forward = any_point, .inverse = "on the map, and 0.001 radii or more from a pole"},
          .example = {"+proj=eqc +ellps=WGS84", most_of_world},
          .setups = {{"+lat_ts=30 +lat_0=10"}}};
}

}  // namespace warpsmith::projections
