// Equidistant conic: Snyder (1987), chapter 16.
#pragma once

#include "projections/math/geometry.h"
#include "projections/math/latitude.h"

namespace warpsmith::projections {

class EquidistantConic : public Projection {
 public:
  explicit EquidistantConic(const Definition& definition)
      : meridian(definition.ellipsoid), origin_distance(meridian.distance(definition.lat_0)) {
    const StandardParallels parallels(definition.parameters, false);
    const Real m_1 = definition.ellipsoid.parallel_radius(sincos(parallels.lat_1));
    const Real m_2 = definition.ellipsoid.parallel_radius(sincos(parallels.lat_2));
    const Real distance_1 = meridian.distance(parallels.lat_1);
    n = parallels.is_secant() ? (m_1 - m_2) / (meridian.distance(parallels.lat_2) - distance_1)
                              : sin(parallels.lat_1);
    cone = {copysign(1, n), m_1 / n + distance_1 - origin_distance, Real::uniform(0)};
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    return cone.to_plane(meridian.distance(phi) - origin_distance, n * lam);
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Cone::Polar polar = cone.to_polar(x, y);
    return {polar.angle / n, meridian.latitude(origin_distance + polar.rise)};
  }

  MeridianArc meridian;
  Real origin_distance;
  Real n;     ///< The cone's constant.
  Cone cone;  ///< Its reference is the latitude of the origin.
};

}  // namespace warpsmith::projections
