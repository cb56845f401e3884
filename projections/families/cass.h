// Cassini-Soldner and its hyperbolic form: Snyder (1987), chapter 13, and EPSG methods 9806 and 9833. On the
// ellipsoid the truncated forward series is the definition, and the inverse is its exact inverse.
// Error: 2 nm forward and 2 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/numerical_inverse.h"
#include "projections/math/sphere.h"

namespace warpsmith::projections {

class Cassini : public Projection {
 public:
  explicit Cassini(const Definition& definition)
      : ellipsoid(definition.ellipsoid),
        meridian(ellipsoid),
        origin_distance(meridian.distance(definition.lat_0)),
        hyperbolic(definition.parameters.flag("hyperbolic")) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos latitude = sincos(phi);
    if (ellipsoid.is_sphere()) {
      const SinCos longitude = sincos(lam);
      const Real across = latitude.cos * longitude.cos;
      return {atan2(latitude.cos * longitude.sin, hypot(latitude.sin, across)),
              atan2(latitude.sin, across) - origin_distance};
    }
    // Snyder's A², T·A² and C. No tangent appears alone, so the poles are regular.
    const Real a2 = square(lam * latitude.cos), t_a2 = square(lam * latitude.sin);
    const Real c = ellipsoid.es / ellipsoid.one_es * square(latitude.cos);
    const Real nu = ellipsoid.normal_radius(latitude.sin), arc = nu * lam * latitude.cos;
    Real y = meridian.distance(phi, latitude) - origin_distance +
             arc * lam * latitude.sin * (0.5 + ((5 + 6 * c) * a2 - t_a2) / 24);
    if (hyperbolic) y -= y * square(y) / (6 * nu * ellipsoid.meridional_radius(latitude.sin));
    return {arc * (1 - t_a2 * (Real(1) / 6 + (8 * (1 + c) * a2 - t_a2) / 120)), y};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const SinCos footpoint = sincos(meridian.latitude(y + origin_distance)), arc = sincos(x);
    const Global point = {arc.cos * footpoint.cos, arc.sin, arc.cos * footpoint.sin};
    Geodetic spherical = {point.longitude(), point.latitude()};
    return ellipsoid.is_sphere() ? spherical : invert_numerically(*this, x, y, spherical);
  }

  Ellipsoid ellipsoid;
  MeridianArc meridian;
  Real origin_distance;
  bool hyperbolic;
};

inline Family cass_family() {
  return {
      .name = "cass",
      .title = "Cassini-Soldner",
      .parameters = "hyperbolic",
      .make = make_core<Cassini>,
      .example =
          {"+proj=cass +lat_0=52.4186482777778 +lon_0=13.6272036666667 +x_0=40000 +y_0=10000 +ellps=bessel",
           {12, 51, 15, 54}},
      .setups = {{"+lat_0=52 +lon_0=13", {3, 30, 23, 80}},
                 {"+hyperbolic +lat_0=-16.25 +lon_0=179.33 +ellps=clrk80", {178, -18, 182, -15}}},
      .picture = {"", {-45, -90, 45, 90}}};
}

}  // namespace warpsmith::projections
