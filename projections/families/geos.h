// The view from a geostationary satellite (CGMS 03, section 4.4): its two scanning angles, times its height.
// As in PROJ, the hidden side fails on an ellipsoid, and shows through a sphere.
#pragma once

#include "projections/math/geometry.h"

namespace warpsmith::projections {

class Geostationary : public Projection {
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

  Ellipsoid ellipsoid;
  Real height, distance;  ///< Of the satellite, from the surface and from the centre.
  bool sweep_x;           ///< As on GOES; Meteosat sweeps y.
};

}  // namespace warpsmith::projections
