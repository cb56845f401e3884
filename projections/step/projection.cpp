#include "projections/step/projection.h"

#include "base/fail.h"
#include "projections/step/catalog.h"
#include "projections/step/family.h"
#include "projections/step/longitude.h"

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

Projected FastProjection::fast_forward(HotPath& /*path*/, const Angle& /*lam*/, const Angle& /*phi*/) const {
  fail<InternalError>("a family's record gives a guard for a forward fast path that it lacks");
}

Located FastProjection::fast_inverse(HotPath& /*path*/, const Scaled& /*x*/, const Scaled& /*y*/) const {
  fail<InternalError>("a family's record gives a guard for an inverse fast path that it lacks");
}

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

void project(const Frame& frame, HotPath& path, const ForwardCore& core) {
  const Angle lam = path.longitude(frame.lon_0, frame.over), phi = path.latitude();
  const auto [x, y] = core(lam, phi);
  const auto in_frame = [&](const Scaled& coordinate, const Real& origin) {
    return fma(coordinate.value, coordinate.scale * frame.a / frame.to_meter,
               (coordinate.offset * frame.a + origin) / frame.to_meter);
  };
  path.point.x = in_frame(x, frame.x_0);
  path.point.y = in_frame(y, frame.y_0);
  path.assume_finite();
}

void unproject(const Frame& frame, HotPath& path, const InverseCore& core) {
  const Real unit = frame.to_meter / frame.a;
  const Scaled x{path.point.x - frame.x_0 / frame.to_meter, unit},
      y{path.point.y - frame.y_0 / frame.to_meter, unit};
  const Located place = core(x, y);
  path.set_geographic(place.lam, place.phi, frame.lon_0, frame.over);
  path.assume_finite();
  if (place.pairs) {
    path.note_pairs((*place.pairs)[0], (*place.pairs)[1], frame.lon_0);
  } else {
    path.require(abs(place.lam) < pi - HotPath::margin);
  }
}

Definition::Definition(StepParameters& step_parameters)
    : parameters(step_parameters),
      name(parameters.step()),
      ellipsoid(read_ellipsoid(parameters)),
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

const Definition& Definition::on_equator_of_sphere() {
  use_sphere();
  lat_0 = Real::uniform(0);
  return *this;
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

ProjectionStep::ProjectionStep(const Family& family, Definition definition)
    : core(family.make(definition)),
      frame(definition.frame),
      ellipsoid(definition.ellipsoid),
      family_(&family) {}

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

std::string FastPathGuards::words(Direction direction) const {
  const std::optional<std::string_view>& own = direction == Direction::forward ? forward : inverse;
  if (!own) return {};
  return fmt::format("{}{}off the poles and the meridian opposite the central one", *own,
                     own->empty() ? "" : "; ");
}

std::string ProjectionStep::fast_path_guard(Direction direction) const {
  if (!core->with_fast_path() || !HotPath::suits(ellipsoid) || abs(frame.lon_0) > pi + 1e-13) return {};
  return family_->fast_path.words(direction);
}

void ProjectionStep::fast_path(Direction direction, HotPath& path) const {
  const FastProjection& formulas = *core->with_fast_path();
  if (direction == Direction::forward) {
    project(frame, path,
            [&](const Angle& lam, const Angle& phi) { return formulas.fast_forward(path, lam, phi); });
  } else {
    unproject(frame, path,
              [&](const Scaled& x, const Scaled& y) { return formulas.fast_inverse(path, x, y); });
  }
}

}  // namespace warpsmith::projections
