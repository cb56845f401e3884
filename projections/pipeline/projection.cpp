#include "projections/pipeline/projection.h"

#include "projections/math/longitude.h"
#include "projections/pipeline/catalog.h"

namespace warpsmith::projections {
namespace {

/// The parameter to blame, of several that can each decide the same thing.
const char* first_given(const StepParameters& parameters, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (parameters.has(name)) return name;
  }
  return "ellps";
}

}  // namespace

void Frame::geographic_to_core(Point& point) const {
  admit_geographic(point, over);
  point.x = over ? point.x - lon_0 : wrap_longitude_once(point.x - wrap_longitude(lon_0));
}

void Frame::core_to_projected(Point& point) const {
  const Real scale = a / to_meter;
  point.x = fma(point.x, scale, x_0 / to_meter);
  point.y = fma(point.y, scale, y_0 / to_meter);
}

void Frame::projected_to_core(Point& point) const {
  const Real scale = to_meter / a;
  point.x = (point.x - x_0 / to_meter) * scale;
  point.y = (point.y - y_0 / to_meter) * scale;
}

void Frame::core_to_geographic(Point& point) const {
  point.x = over ? point.x + lon_0 : wrap_longitude(point.x + lon_0);
}

Definition::Definition(StepParameters& step_parameters)
    : parameters(step_parameters),
      ellipsoid(parameters),
      prime_meridian(read_prime_meridian(parameters)),
      lat_0(parameters.latitude("lat_0", 0)) {
  parameters.require(ellipsoid.one_es >= 1e-6, first_given(parameters, {"rf", "f", "es", "e", "b"}),
                     "makes the ellipsoid too flat to project");
  const char* scale_name = parameters.has("k_0") ? "k_0" : "k";
  k_0 = parameters.number(scale_name, 1);
  parameters.require(k_0 > 0, scale_name, "must be greater than zero");
  parameters.ignore({"k"});

  frame.a = ellipsoid.a;
  set_central_meridian(parameters.angle("lon_0", 0));
  frame.x_0 = parameters.number("x_0", 0);
  frame.y_0 = parameters.number("y_0", 0);
  frame.to_meter = read_linear_unit(parameters, "units", "to_meter");
  frame.over = parameters.flag("over");
}

void Definition::require_ellipsoid() const {
  parameters.require(!ellipsoid.is_sphere(),
                     first_given(parameters, {"R", "b", "f", "es", "e", "a", "ellps"}),
                     "gives a sphere, but this projection needs an ellipsoid");
}

Real Definition::true_scale_radius() const {
  const Real lat_ts = parameters.latitude("lat_ts", 0);
  parameters.require(half_pi - abs(lat_ts) > 1e-10, "lat_ts", "must not be a pole");
  return ellipsoid.parallel_radius(sincos(lat_ts));
}

void ProjectionStep::forward(Point& point) const {
  frame.geographic_to_core(point);
  {
    const UseFormat format(requested_format());
    const Planar planar = core->forward(point.x, point.y);
    point.x = planar.x;
    point.y = planar.y;
    point.failed |= planar.failed;
  }
  frame.core_to_projected(point);
}

void ProjectionStep::inverse(Point& point) const {
  frame.projected_to_core(point);
  {
    const UseFormat format(requested_format());
    const Geodetic geodetic = core->inverse(point.x, point.y);
    point.x = geodetic.lam;
    point.y = geodetic.phi;
    point.failed |= geodetic.failed;
  }
  frame.core_to_geographic(point);
}

}  // namespace warpsmith::projections
