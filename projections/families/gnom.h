// Gnomonic: Snyder (1987), chapter 22, on the sphere; Karney (2013), section 8, on the ellipsoid.
// Error: 3 nm forward and 3 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/directions.h"
#include "projections/families/shared/near_geodesics.h"
#include "projections/math/geodesic.h"
#include "projections/math/wrap.h"

namespace warpsmith::projections {

class Gnomonic : public FastProjection {
 public:
  explicit Gnomonic(const Definition& definition) : aspect(sincos(definition.lat_0)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Local local = aspect.to_local(sincos(lam), sincos(phi));
    return {local.east / local.up, local.north / local.up, local.up <= 1e-10};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Global point = aspect.to_global({x, y, 1});
    return {point.longitude(), point.latitude()};
  }

  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const Local local = aspect.to_local(lam.sincos(), phi.sincos());
    path.require(local.up > 1e-6);
    return {{local.east / local.up}, {local.north / local.up}};
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    path.require(abs(x.get()) + abs(y.get()) < 1e6);
    const Bearing bearing(path, aspect.to_global({x.get(), y.get(), 1}));
    return {bearing.longitude, bearing.latitude};
  }

  Known known() const override { return this; }

  Aspect aspect;
};

class EllipsoidalGnomonic : public NearGeodesics {
 public:
  explicit EllipsoidalGnomonic(const Definition& definition)
      : NearGeodesics(definition, Radius::gnomonic),
        geodesics(1, definition.ellipsoid.f),
        origin(geodesics.parallel(sincos_of_latitude(definition.lat_0))) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Geodesics::Path path = geodesics.between(origin, lam, phi);
    const Real scale = geodesics.scale(path),
               radius = geodesics.reduced_length(path) / (scale * origin.beta.cos);
    return {radius * path.departure().sin, radius * path.departure().cos, scale <= 1e-15};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const auto [lam, phi, azimuth, failed] =
        geodesics.at_gnomonic_radius(origin, sincos(atan2(x, y)), hypot(x, y));
    return {wrap_longitude(lam), phi, failed};
  }

  Geodesics geodesics;
  Geodesics::Parallel origin;
};

inline std::unique_ptr<const Projection> make_gnom(Definition& definition) {
  if (definition.ellipsoid.is_sphere()) return std::make_unique<Gnomonic>(definition);
  return std::make_unique<EllipsoidalGnomonic>(definition);
}

inline Family gnom_family() {
  return {
      .name = "gnom",
      .title = "Gnomonic",
      .make = make_gnom,
      .fast_path =
          {.forward =
               "within about 1,500 km of the origin on an ellipsoid, and short of the horizon on a sphere",
           .inverse =
               "within about 1,500 km of the origin on an ellipsoid, and short of the horizon on a sphere"},
      .example = {"+proj=gnom +lat_0=45 +R=6371000", {-30, 20, 30, 70}},
      .setups =
          {{"+lat_0=0"}, {"+lat_0=90"}, {"+lat_0=-90"}, {"+lat_0=52 +lon_0=10"}, {"+lat_0=-35 +lon_0=170"}},
      .picture = {"+lat_0=50", {-45, 15, 45, 90}}};
}

}  // namespace warpsmith::projections
