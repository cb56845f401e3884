// Equidistant conic: Snyder (1987), chapter 16.
// Error: 3 nm forward and 3 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/cone.h"

namespace warpsmith::projections {

class EquidistantConic : public FastProjection {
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

  /// The length of the meridian is an odd polynomial in φ, so φ needs no sine or cosine.
  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    const Series distance =
        Series::excess([&](const Real& angle) { return meridian.distance(angle); }, half_pi);
    return on_cone(cone, distance.odd(phi.radians()) - origin_distance, n, lam);
  }

  /// ρ − ρ₀ = (ρ² − ρ₀²) / (ρ + ρ₀), and φ is an odd polynomial in the length of the meridian.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const OffCone polar(cone, path, x, y);
    const Real drop = polar.growth / (abs(cone.reference_radius) + sqrt(polar.radius2));
    const Real distance = fma(drop, -cone.sign, origin_distance), quadrant = meridian.radius * half_pi;
    path.require(abs(distance) < quadrant);
    const Series latitude = Series::excess([&](const Real& arc) { return meridian.latitude(arc); }, quadrant);
    return {polar.angle * (1 / n), latitude.odd(distance)};
  }

  MeridianArc meridian;
  Real origin_distance;
  Real n;     ///< The cone's constant.
  Cone cone;  ///< Its reference is the latitude of the origin.
};

inline Family eqdc_family() {
  return {
      .name = "eqdc",
      .title = "Equidistant conic",
      .parameters = "lat_1 lat_2",
      .make = make_core<EquidistantConic>,
      .fast_path = {.forward = any_point, .inverse = "off the apex, and on the map"},
      .example = {"+proj=eqdc +lat_0=39 +lon_0=-96 +lat_1=33 +lat_2=45 +ellps=GRS80", {-124, 25, -67, 49}},
      .setups = {{"+lat_1=30 +lat_2=60 +lat_0=40 +lon_0=-96"}, {"+lat_1=-40 +lat_2=-40 +lat_0=-90"}},
      .picture = {"+lat_1=20 +lat_2=50", {-180, -30, 180, 90}}};
}

}  // namespace warpsmith::projections
