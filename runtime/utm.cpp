// Every zone is the same transverse Mercator about its own meridian, so one body serves them all.
#include "warpsmith/utm.h"

#include <algorithm>

#include "base/fail.h"
#include "runtime/column_function.h"
#include "runtime/strategy/resolver.h"

namespace warpsmith {
namespace {

using namespace emit;
using Reals = std::vector<Real>;

/// The zone about Greenwich, with the equator at northing 0. It is not fitted: given zones reach far
/// beyond any fit, and the first call would take half as long again.
PointFunction central_zone(const UtmOptions& options, Direction direction) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  if (options.ellipsoid.empty() || !std::ranges::all_of(options.ellipsoid, is_plain))
    fail("'{}' is not the name of an ellipsoid, such as WGS84 or GRS80", options.ellipsoid);
  const projections::Pipeline pipeline =
      projections::plan_pipeline("+proj=tmerc +k=0.9996 +x_0=500000 +ellps=" + options.ellipsoid);
  const auto plan =
      std::make_shared<const projections::Plan>(projections::Plan{.candidates = {{pipeline}},
                                                                  .source_units = pipeline.input_units,
                                                                  .target_units = pipeline.output_units});
  const projections::Call call{.direction = direction, .tolerance = options.tolerance};
  const runtime::Resolution resolution = runtime::resolve(
      *plan, {.direction = direction, .tolerance = options.tolerance}, runtime::host_processor(), {});
  return [plan, traced = make_function(*plan, call, resolution.assignment),
          reference = make_reference(*plan, call)](std::span<const Real> point) {
    return (tracing() ? traced : reference)(point);
  };
}

Real meridian_of(const Real& zone) { return fma(abs(zone), 6, -183); }
Real false_northing(const Real& zone) { return select(zone < 0, 1e7, 0); }

/// Into ±180°, which both stay as they are.
Real wrapped(const Real& longitude) {
  return select(abs(longitude) > 180, fma(rint(longitude * (1 / Real(360))), -360, longitude), longitude);
}

/// Makes a coordinate fail unless the zone is one.
Real if_zone(const Real& zone, const Real& coordinate) {
  const Mask is_zone = (abs(zone) >= 1) & (abs(zone) <= 60) & (rint(zone) == zone);
  return select(is_zone | is_nan(coordinate), coordinate, select(is_nan(zone), not_a_number, infinity));
}

/// As in PROJ, a longitude of more than 10 radians fails.
Reals project(const PointFunction& central, const Real& longitude, const Real& latitude, const Real& zone) {
  const Real offset = select(abs(longitude) > 10 / degree, infinity, wrapped(longitude - meridian_of(zone)));
  const Reals image = central(Reals{offset, latitude});
  return {image[0], image[1] + false_northing(zone)};
}

}  // namespace

ColumnFunction to_own_utm_zones(const UtmOptions& options) {
  return runtime::column_function(
      {"longitude", "latitude"}, {"easting", "northing", "zone"},
      [central = central_zone(options, Direction::forward)](std::span<const Real> point) {
        // The comparison settles a boundary exactly, which the rounded quotient does not.
        const Real longitude = wrapped(point[0]), boundary = rint(longitude * (1 / Real(6)));
        const Real number = clamp(boundary + select(longitude < 6 * boundary, 30, 31), 1, 60);
        const Real zone = select(point[1] < 0, -number, number);
        Reals results = project(central, point[0], point[1], select(is_finite(point[0]), zone, 1));
        results.push_back(select(is_finite(results[0]), zone, 0));
        return results;
      });
}

ColumnFunction to_utm_zones(const UtmOptions& options) {
  return runtime::column_function(
      {"longitude", "latitude", "zone"}, {"easting", "northing"},
      [central = central_zone(options, Direction::forward)](std::span<const Real> point) {
        return project(central, point[0], if_zone(point[2], point[1]),
                       select(is_finite(point[2]), point[2], 1));
      });
}

ColumnFunction from_utm_zones(const UtmOptions& options) {
  return runtime::column_function(
      {"easting", "northing", "zone"}, {"longitude", "latitude"},
      [central = central_zone(options, Direction::inverse)](std::span<const Real> point) {
        const Real& zone = point[2];
        const Reals place = central(Reals{if_zone(zone, point[0]), point[1] - false_northing(zone)});
        return Reals{select(is_finite(place[0]), wrapped(place[0] + meridian_of(zone)), place[0]), place[1]};
      });
}

}  // namespace warpsmith
