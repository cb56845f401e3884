// Bonne: Snyder (1987), chapter 19. The parallels are concentric arcs, each of its true length.
// Error: 3 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/cone.h"

namespace warpsmith::projections {

class Bonne : public Projection {
 public:
  explicit Bonne(const Definition& definition) : ellipsoid(definition.ellipsoid), meridian(ellipsoid) {
    const Real lat_1 = definition.parameters.latitude("lat_1");
    definition.parameters.require(abs(lat_1) >= 1e-10, "lat_1", "must not be the equator");
    origin_distance = meridian.distance(lat_1);
    cone = {copysign(1, lat_1), ellipsoid.parallel_radius(sincos(lat_1)) / sin(lat_1), Real::uniform(0)};
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos latitude = sincos(phi);
    const Real rise = meridian.distance(phi, latitude) - origin_distance,
               radius = cone.reference_radius - rise;
    return cone.to_plane(rise,
                         select(abs(radius) <= 1e-10, 0, lam * ellipsoid.parallel_radius(latitude) / radius));
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Cone::Polar polar = cone.to_polar(x, y);
    const Real phi = meridian.latitude(origin_distance + polar.rise);
    const Real lam = polar.radius * polar.angle / ellipsoid.parallel_radius(sincos(phi));
    return {select(abs(phi) >= half_pi, 0, lam), phi, abs(phi) > half_pi + slack(1e-10)};
  }

  Ellipsoid ellipsoid;
  MeridianArc meridian;
  Real origin_distance;
  Cone cone;  ///< Its reference is the standard parallel.
};

inline Family bonne_family() {
  return {.name = "bonne",
          .title = "Bonne",
          .parameters = "lat_1",
          .make = make_core<Bonne>,
          .example = {"+proj=bonne +lat_1=60 +ellps=WGS84", {-60, 0, 60, 80}},
          .setups = {{"+lat_1=60"}, {"+lat_1=-90"}},
          .picture = {"+lat_1=45"}};
}

}  // namespace warpsmith::projections
