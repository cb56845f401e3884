// American polyconic: Snyder (1987), chapter 18. Each parallel is an arc of its own tangent cone.
// Error: 3 nm forward and 2 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class Polyconic : public Projection {
 public:
  explicit Polyconic(const Definition& definition)
      : ellipsoid(definition.ellipsoid),
        meridian(ellipsoid),
        origin_distance(meridian.distance(definition.lat_0)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos latitude = sincos(phi), half = sincos(0.5 * lam * latitude.sin);
    const Real chord =
        ellipsoid.parallel_radius(latitude) * select(latitude.sin == 0, lam, 2 * half.sin / latitude.sin);
    return {chord * half.cos, fma(chord, half.sin, meridian.distance(phi, latitude) - origin_distance)};
  }

  /// The point is on the arc of φ when (x² + d²) sin φ = 2dm, where d is its height above the arc's middle.
  /// That rises ever more slowly with φ, so Newton's method converges from the equator for any point.
  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real northing = y + origin_distance;
    Real phi = 2 * northing / (square(x) + square(northing) + 2);
    const Mask failed = iterate(120, {phi}, [&] {
      const SinCos latitude = sincos_of_latitude(phi);
      const Real d = northing - meridian.distance(phi, latitude), m = ellipsoid.parallel_radius(latitude);
      const Real chord2 = fma(x, x, square(d));
      const Real step = fma(chord2, latitude.sin, -2 * d * m) /
                        fma(chord2, latitude.cos, 2 * m * ellipsoid.meridional_radius(latitude.sin));
      phi = clamp(phi - step, -half_pi, half_pi);
      return needs_another_step(step / sqrt(latitude.cos)) & (abs(step) > 4 * epsilon());
    });
    const SinCos latitude = sincos_of_latitude(phi);
    const Real d = northing - meridian.distance(phi, latitude);
    const Real angle = atan2(x * latitude.sin, fma(-d, latitude.sin, ellipsoid.parallel_radius(latitude)));
    return {select(latitude.sin == 0, x, angle / latitude.sin), phi, failed};
  }

  Ellipsoid ellipsoid;
  MeridianArc meridian;
  Real origin_distance;
};

inline Family poly_family() {
  return {.name = "poly",
          .title = "American polyconic",
          .make = make_core<Polyconic>,
          .example = {"+proj=poly +lon_0=-54 +x_0=5000000 +y_0=10000000 +ellps=GRS80", {-74, -34, -34, 6}},
          .setups = {{"+lat_0=30 +lon_0=-96", {-156, -80, -36, 80}}}};
}

}  // namespace warpsmith::projections
