// The view from a geostationary satellite (CGMS 03, section 4.4): its two scanning angles, times its height.
// As in PROJ, the hidden side fails on an ellipsoid, and shows through a sphere.
// Error: 3 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/directions.h"

namespace warpsmith::projections {

class Geostationary : public FastProjection {
 public:
  explicit Geostationary(const Definition& definition)
      : ellipsoid(definition.ellipsoid),
        height(definition.parameters.number("h") / ellipsoid.a),
        distance(1 + height) {
    StepParameters& parameters = definition.parameters;
    parameters.require((height > 0) & (height <= 1e10), "h", "must be above 0 and at most 1e10 radii");
    const std::string sweep = parameters.text("sweep", "y");
    parameters.require(sweep == "x" || sweep == "y", "sweep", "must be x or y");
    sweep_x = sweep == "x";
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos longitude = sincos(lam), latitude = sincos(phi);
    const Real nu = ellipsoid.is_sphere() ? 1 : ellipsoid.normal_radius(latitude.sin),
               parallel = nu * latitude.cos;
    const Global point = {parallel * longitude.cos, parallel * longitude.sin,
                          nu * ellipsoid.one_es * latitude.sin};
    const Real range = distance - point.x;
    return {height * atan(point.y / (sweep_x ? hypot(point.z, range) : range)),
            height * atan(point.z / (sweep_x ? range : hypot(point.y, range))),
            ellipsoid.is_sphere() ? false : distance * point.x < 1};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    // The ray runs along (−1, east, north).
    Real east = tan(x / height), north = tan(y / height);
    if (sweep_x) {
      east *= sqrt(fma(north, north, 1));
    } else {
      north *= sqrt(fma(east, east, 1));
    }
    const Real slant = fma(east, east, square(north) / ellipsoid.one_es);
    const Real discriminant = fma(-slant, height * (height + 2), 1), root = sqrt(max(discriminant, 0));
    const Real range = distance - root;
    const Global normal = {fma(distance, slant, root), range * east, range * north / ellipsoid.one_es};
    return {normal.longitude(), normal.latitude(), discriminant < -2 * rounding_error()};
  }

  /// The normal radius is a series in sin²φ.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const SinCos longitude = lam.sincos(), latitude = phi.sincos();
    const Real parallel = by_series::times_normal_radius(ellipsoid, latitude.cos, latitude.sin);
    const Real north =
        by_series::times_normal_radius(ellipsoid, ellipsoid.one_es * latitude.sin, latitude.sin);
    const Real east = parallel * longitude.sin, range = fma(-parallel, longitude.cos, distance);
    path.require(range < distance - (1 + 1e-9) / distance);
    const auto [swept, tilted] = scanning_angles(sweep_x ? north : east, sweep_x ? east : north, range);
    return {{sweep_x ? tilted : swept, height}, {sweep_x ? swept : tilted, height}};
  }

  /// The scanning angles are small, so their tangents are series, and so is √(1 + tan²) = sec.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real reach = min(asin(1 / distance), 0.7);
    const Real across = x.times(1 / height), along = y.times(1 / height);
    path.require((abs(across) < reach) & (abs(along) < reach));
    // The ray is (−1, east, north), and the angle that is not swept is measured from a tilted line.
    const Series tangent = Series::excess([](const Real& angle) { return tan(angle); }, reach);
    const Series secant = Series::even([](const Real& angle) { return 1 / cos(angle) - 1; }, reach);
    const Real east = sweep_x ? secant.stretch(tangent.odd(across), along) : tangent.odd(across);
    const Real north = sweep_x ? tangent.odd(along) : secant.stretch(tangent.odd(along), across);
    const Real raised = north * (1 / ellipsoid.one_es), slant = fma(east, east, north * raised);
    const Real discriminant = fma(-slant, height * (height + 2), 1), root = sqrt(discriminant);
    path.require(discriminant > 1e-9);
    const Real range = distance - root;
    // The visible side faces the satellite, so the normal's first component is positive.
    const Global normal = {fma(distance, slant, root), range * east, range * raised};
    return {fast::atan2_right(normal.y, normal.x), fast::atan2_right(normal.z, hypot(normal.x, normal.y))};
  }

  /// The angle of (range, first), and that of `second` out of their plane. From as high as a real satellite,
  /// the whole disk is small enough for short series in the tangents.
  std::array<Real, 2> scanning_angles(const Real& first, const Real& second, const Real& range) const {
    if (distance < 4)
      return {fast::atan2_right(first, range), fast::atan2_right(second, hypot(first, range))};
    const Real reach = 1 / sqrt(square(distance) - 1), reciprocal = 1 / range, tangent = first * reciprocal;
    const Series angle = Series::excess([](const Real& t) { return atan(t); }, reach, 5e-17);
    const Series cosine = Series::even([](const Real& t) { return 1 / sqrt(1 + t * t) - 1; }, reach, 5e-17);
    return {angle.odd(tangent), angle.odd(cosine.stretch(second * reciprocal, tangent))};
  }

  Known known() const override { return this; }

  Ellipsoid ellipsoid;
  Real height, distance;  ///< Of the satellite, from the surface and from the centre.
  bool sweep_x;           ///< As on GOES; Meteosat sweeps y.
};

inline Family geos_family() {
  return {.name = "geos",
          .title = "Geostationary view",
          .parameters = "h sweep",
          .make = make_core<Geostationary>,
          .fast_path = {.forward = "visible from the satellite",
                        .inverse = "on the disk, with scanning angles under 0.7 rad"},
          .example = {"+proj=geos +h=35785831 +sweep=y +ellps=WGS84", {-50, -50, 50, 50}},
          .setups = {{"+h=35785831"}, {"+h=35786023 +sweep=x +lon_0=-75"}},
          .picture = {"+h=35786000"}};
}

}  // namespace warpsmith::projections
