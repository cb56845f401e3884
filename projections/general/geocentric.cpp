// The general variant of the two ends of a Helmert shift.
#include "projections/datum/cart.h"
#include "projections/general/variant.h"

namespace warpsmith::projections {

void geodetic_to_geocentric(const Ellipsoid& ellipsoid, HotPath& path) {
  const SinCos lam = path.longitude(0, false).sincos(), phi = path.latitude().sincos();
  Point& point = path.point;
  const Real normal = by_series::times_normal_radius(ellipsoid, ellipsoid.a, phi.sin);
  const Real from_axis = (normal + point.z) * phi.cos;
  point.x = from_axis * lam.cos;
  point.y = from_axis * lam.sin;
  point.z = fma(normal, ellipsoid.one_es, point.z) * phi.sin;
}

void geocentric_to_geodetic(const Ellipsoid& ellipsoid, HotPath& path) {
  const auto [x, y, z] = Vector3{path.point.x, path.point.y, path.point.z};
  const Real from_axis = sqrt(fma(x, x, square(y)));
  const Meridional place = from_geocentric(ellipsoid, {x, y, z});
  const Real slope = sqrt(fma(place.rise, place.rise, square(place.run))), both = from_axis * slope;
  path.require((from_axis > 1) & (both < 1e30));
  path.point.z = place.height;
  path.set_geographic(fast::atan2(y, x), fast::atan2_right(place.rise, place.run), 0, true);
  const Real reciprocal = 1 / both, per_axis = reciprocal * slope, per_slope = reciprocal * from_axis;
  path.note_pairs({y * per_axis, x * per_axis}, {place.rise * per_slope, place.run * per_slope}, 0);
}

}  // namespace warpsmith::projections
