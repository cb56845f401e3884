#include "projections/datum/topocentric.h"

namespace warpsmith::projections {

Vector3 Horizon::to_geocentric(const Vector3& local) const {
  const Real outward = fma(phi.cos, local.z, -phi.sin * local.y);
  return {fma(lam.cos, outward, -lam.sin * local.x), fma(lam.sin, outward, lam.cos * local.x),
          fma(phi.sin, local.z, phi.cos * local.y)};
}

Vector3 Horizon::to_local(const Vector3& geocentric) const {
  const Real outward = fma(lam.cos, geocentric.x, lam.sin * geocentric.y);
  return {fma(lam.cos, geocentric.y, -lam.sin * geocentric.x), fma(phi.cos, geocentric.z, -phi.sin * outward),
          fma(phi.sin, geocentric.z, phi.cos * outward)};
}

Topocentric::Topocentric(StepParameters& parameters) {
  const Ellipsoid ellipsoid = read_ellipsoid(parameters);
  if (parameters.has("X_0") || parameters.has("Y_0") || parameters.has("Z_0")) {
    for (const char* name : {"lon_0", "lat_0", "h_0"}) {
      parameters.require(!parameters.has(name), name, "cannot be given with +X_0, +Y_0 and +Z_0");
    }
    origin_ = {parameters.number("X_0"), parameters.number("Y_0"), parameters.number("Z_0")};
    const Meridional place = from_geocentric(ellipsoid, origin_);
    horizon_ = {sincos(atan2(origin_.y, origin_.x)), sincos(atan2(place.rise, place.run))};
  } else {
    horizon_ = {sincos(parameters.angle("lon_0")), sincos(parameters.latitude("lat_0"))};
    origin_ = to_geocentric(ellipsoid, horizon_.lam, horizon_.phi, parameters.number("h_0", 0));
  }
}

void Topocentric::forward(Point& point) const {
  const Vector3 local = horizon_.to_local({point.x - origin_.x, point.y - origin_.y, point.z - origin_.z});
  point.x = local.x, point.y = local.y, point.z = local.z;
}

void Topocentric::inverse(Point& point) const {
  const Vector3 offset = horizon_.to_geocentric({point.x, point.y, point.z});
  point.x = origin_.x + offset.x, point.y = origin_.y + offset.y, point.z = origin_.z + offset.z;
}

}  // namespace warpsmith::projections
