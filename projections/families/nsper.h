// Vertical perspective, on a sphere: Snyder (1987), chapter 23. It is the view from the height +h, on the
// plane that touches the sphere below.
// Error: 2 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/directions.h"

namespace warpsmith::projections {

class Perspective : public FastProjection {
 public:
  explicit Perspective(Definition& definition)
      : aspect(sincos(definition.lat_0)),
        height(definition.parameters.number("h") / definition.ellipsoid.a),
        distance(1 + height) {
    definition.use_sphere();
    definition.parameters.require((height > 0) & (height <= 1e10), "h",
                                  "must be above 0 and at most 1e10 radii");
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Local local = aspect.to_local(sincos(lam), sincos(phi));
    const Real k = height / (distance - local.up);
    return {k * local.east, k * local.north, local.up < 1 / distance};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Sight sight = look(x / height, y / height);
    return {sight.point.longitude(), sight.point.latitude(), sight.discriminant < -2 * rounding_error()};
  }

  /// The same formulas, with one division and with the height left to the frame.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const Local local = aspect.to_local(lam.sincos(), phi.sincos());
    path.require(local.up > 1 / distance + 1e-12);
    const Real k = 1 / (distance - local.up);
    return {{k * local.east, height}, {k * local.north, height}};
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Sight sight = look(x.times(1 / height), y.times(1 / height));
    path.require(sight.discriminant > 1e-9);
    const Bearing bearing(path, sight.point);
    return {bearing.longitude, bearing.latitude};
  }

  Aspect aspect;
  Real height, distance;  ///< Of the eye, from the surface and from the centre.

 private:
  struct Sight {
    Global point;
    Real discriminant;  ///< Negative when the ray misses the sphere.
  };

  /// Where the ray along (east, north, −1) first meets the sphere. The root of that quadratic has the
  /// denominator 1 + east² + north², which a direction can do without.
  Sight look(const Real& east, const Real& north) const {
    const Real slant = fma(east, east, square(north)), discriminant = fma(-slant, height * (height + 2), 1);
    const Real root = sqrt(max(discriminant, 0)), range = distance - root;
    return {aspect.to_global({range * east, range * north, fma(distance, slant, root)}), discriminant};
  }
};

inline Family nsper_family() {
  return {.name = "nsper",
          .title = "Near-sided perspective",
          .parameters = "h",
          .make = make_core<Perspective>,
          .fast_path = {.forward = "in view", .inverse = "on the disk"},
          .example = {"+proj=nsper +h=35800000 +lat_0=40 +R=6371000", {-40, 0, 40, 80}},
          .setups = {{"+h=35800000"}, {"+h=1e7 +lat_0=90"}, {"+h=3e6 +lat_0=-35 +lon_0=170"}},
          .picture = {"+h=1e7 +lat_0=40"}};
}

}  // namespace warpsmith::projections
