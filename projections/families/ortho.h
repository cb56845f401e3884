// Orthographic: Snyder (1987), chapter 20, and EPSG methods 9840 and 1130 (local, with +alpha and +k_0). The
// inverse intersects the line of sight with the ellipsoid, so it needs no iteration.
// Error: 2 nm forward and 5 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/directions.h"

namespace warpsmith::projections {

class Orthographic : public FastProjection {
 public:
  explicit Orthographic(const Definition& definition)
      : ellipsoid(definition.ellipsoid),
        aspect(sincos(definition.lat_0)),
        centre_y(ellipsoid.es * ellipsoid.parallel_radius(aspect.origin) * aspect.origin.sin) {
    const Real alpha = definition.parameters.angle("alpha", 0);
    if ((alpha != 0) | (definition.k_0 != 1))
      turn = Complex{definition.k_0 * cos(alpha), definition.k_0 * sin(alpha)};
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos latitude = sincos(phi);
    const Local normal = aspect.to_local(sincos(lam), latitude);
    Complex point = {normal.east, normal.north};
    if (!ellipsoid.is_sphere()) {
      const Real nu = ellipsoid.normal_radius(latitude.sin);
      point = {nu * normal.east,
               fma(nu, fma(-ellipsoid.es * aspect.origin.cos, latitude.sin, normal.north), centre_y)};
    }
    if (turn) point = point * *turn;
    return {point.re, point.im, normal.up < -slack(1e-10)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    // A point within rounding of the horizon is on it.
    const auto [normal, depth2] =
        sight(x, y, [](const Real& squared) { return sqrt(select(squared < rounding_error(), 0, squared)); });
    return {normal.longitude(), normal.latitude(),
            depth2 < (ellipsoid.is_sphere() ? -2 * slack(1e-10) : -slack(1e-11))};
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const auto [normal, depth2] = sight(x.get(), y.get(), [](const Real& squared) { return sqrt(squared); });
    path.require(depth2 > 1e-9);
    if (ellipsoid.is_sphere()) return place_of(path, normal);
    const Bearing bearing(path, normal);
    return {bearing.longitude, bearing.latitude};
  }

  Known known() const override { return this; }

  Ellipsoid ellipsoid;
  Aspect aspect;
  Real centre_y;                ///< Where the centre of the ellipsoid falls on the map.
  std::optional<Complex> turn;  ///< Multiplies x + iy, when +alpha or +k_0 is given.

 private:
  /// The normal where the line of sight meets the surface, and the discriminant, whose `root` that takes.
  std::pair<Global, Real> sight(const Real& x, const Real& y, const RealFunction& root) const {
    const auto [east, northing] = turn ? Complex{x, y} * (Complex{1, 0} / *turn) : Complex{x, y};
    if (ellipsoid.is_sphere()) {
      const Real depth2 = fma(-northing, northing, fma(-east, east, 1));
      return {aspect.to_global({east, northing, root(depth2)}), depth2};
    }
    // The height above the plane through the centre is the larger root of a quadratic.
    const auto& [sin_0, cos_0] = aspect.origin;
    const Real north = northing - centre_y, second_es = ellipsoid.es / ellipsoid.one_es;
    const Real leading = 1 + second_es * square(sin_0);
    const Real depth2 = fma(leading, fma(-east, east, 1), square(north) * (-1 / ellipsoid.one_es));
    Global normal =
        aspect.to_global({east, north, fma(-second_es * sin_0 * cos_0, north, root(depth2)) * (1 / leading)});
    normal.z *= 1 / ellipsoid.one_es;
    return {normal, depth2};
  }
};

inline Family ortho_family() {
  return {.name = "ortho",
          .title = "Orthographic",
          .parameters = "alpha",
          .make = make_core<Orthographic>,
          .fast_path = {.inverse = "on the disk"},
          .example = {"+proj=ortho +R=6371000", {-70, -70, 70, 70}, Bounds{-70, 72, 70, 80}},
          .setups = {{"+lat_0=0"},
                     {"+lat_0=90"},
                     {"+lat_0=-90"},
                     {"+lat_0=52 +lon_0=10"},
                     {"+lat_0=-35 +lon_0=170"},
                     {"+lat_0=37 +lon_0=-122 +alpha=27.8 +k_0=0.9999968"}},
          .picture = {"+lat_0=35"}};
}

}  // namespace warpsmith::projections
