// Formulas: IOGP Guidance Note 7-2, "Geographic/geocentric conversions".
#include "projections/datum/cart.h"

#include "emit/math/own_math.h"
#include "projections/math/series.h"
#include "projections/step/hot_path.h"
#include "projections/step/longitude.h"

namespace warpsmith::projections {
namespace {

/// The normal radius is a series in sin²φ, in place of a root and a division.
void fast_to_geocentric(const Ellipsoid& ellipsoid, HotPath& path) {
  const SinCos lam = path.longitude(0, false).sincos(), phi = path.latitude().sincos();
  Point& point = path.point;
  const Real normal = by_series::times_normal_radius(ellipsoid, ellipsoid.a, phi.sin);
  const Real from_axis = (normal + point.z) * phi.cos;
  point.x = from_axis * lam.cos;
  point.y = from_axis * lam.sin;
  point.z = fma(normal, ellipsoid.one_es, point.z) * phi.sin;
}

/// The sines and cosines of the result are ratios of lengths that are at hand, so the next stage takes none.
/// One division serves for both pairs.
void fast_from_geocentric(const Ellipsoid& ellipsoid, HotPath& path) {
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

}  // namespace

Vector3 to_geocentric(const Ellipsoid& ellipsoid, const SinCos& lam, const SinCos& phi, const Real& height) {
  const Real normal = ellipsoid.a / sqrt(fma(-ellipsoid.es * phi.sin, phi.sin, 1));
  const Real from_axis = (normal + height) * phi.cos;
  return {from_axis * lam.cos, from_axis * lam.sin, fma(normal, ellipsoid.one_es, height) * phi.sin};
}

Meridional from_geocentric(const Ellipsoid& ellipsoid, const Vector3& position) {
  const Real &a = ellipsoid.a, &b = ellipsoid.b, &z = position.z;
  const Real from_axis = sqrt(fma(position.x, position.x, square(position.y)));
  // The parametric latitude of the point's direction, as a sine and cosine. The centre counts as a pole.
  const Real flattened = from_axis * (b / a);
  const Real length_squared = fma(z, z, square(flattened));
  const Real reciprocal = select(length_squared > 0, 1 / sqrt(length_squared), 0);
  const Real sine = z * reciprocal, cosine = flattened * reciprocal;
  const Real rise = fma(ellipsoid.es / ellipsoid.one_es * b * sine, square(sine), z);
  const Real run = fma(-ellipsoid.es * a * cosine, square(cosine), from_axis);

  // from_axis / cos φ less the normal radius, except within metres of the axis.
  const Real slope = sqrt(fma(rise, rise, square(run)));
  const Real height = slope * (from_axis / run - a / sqrt(fma(ellipsoid.one_es * rise, rise, square(run))));
  const Mask on_axis = run <= 0;
  return {select(on_axis, select(z >= 0, 1, -1), rise), max(run, 0),
          select(run <= 1e-6 * slope, abs(z) - b, height)};
}

Cart::Cart(StepParameters& parameters) : ellipsoid(read_ellipsoid(parameters)) {
  parameters.ignore({"x_0", "y_0"});
  const Real meridian = parameters.angle("lon_0", 0) + read_prime_meridian(parameters);
  if (meridian != 0) lon_0 = meridian;
  const Real unit = read_linear_unit(parameters, "units", "to_meter");
  if (unit != 1) to_meter = unit;
}

void Cart::forward(Point& point) const {
  admit_geographic(point, /*over=*/true);
  const Vector3 position =
      to_geocentric(ellipsoid, sincos(lon_0 ? point.x - *lon_0 : point.x), sincos(point.y), point.z);
  const auto in_unit = [&](const Real& metres) { return to_meter ? metres * (1 / *to_meter) : metres; };
  point.x = in_unit(position.x);
  point.y = in_unit(position.y);
  point.z = in_unit(position.z);
}

void Cart::inverse(Point& point) const {
  const auto in_metres = [&](const Real& value) { return to_meter ? value * *to_meter : value; };
  const Vector3 position = {in_metres(point.x), in_metres(point.y), in_metres(point.z)};
  const Meridional place = from_geocentric(ellipsoid, position);
  const Real lam = atan2(position.y, position.x);
  point.x = lon_0 ? wrap_longitude(lam + *lon_0) : lam;
  point.y = atan2(place.rise, place.run);
  point.z = place.height;
}

std::string Cart::fast_path_guard(Direction /*direction*/) const {
  // In a datum shift it has neither a meridian nor a unit of its own.
  return !lon_0 && !to_meter && HotPath::suits(ellipsoid) ? geocentric_guard : "";
}

void Cart::fast_path(Direction direction, HotPath& path) const {
  (direction == Direction::forward ? fast_to_geocentric : fast_from_geocentric)(ellipsoid, path);
  path.assume_finite();
}

}  // namespace warpsmith::projections
