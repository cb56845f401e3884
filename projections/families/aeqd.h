// Azimuthal equidistant: Snyder (1987), chapter 25. On the ellipsoid it follows true geodesics, except in the
// approximation that +guam selects (EPSG method 9831).
// Error: 3 nm forward and 3 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "emit/trace/tracer.h"
#include "projections/families/shared/directions.h"
#include "projections/families/shared/near_geodesics.h"
#include "projections/math/geodesic.h"
#include "projections/math/wrap.h"

namespace warpsmith::projections {

class AzimuthalEquidistant : public FastProjection {
 public:
  explicit AzimuthalEquidistant(const Definition& definition) : aspect(sincos(definition.lat_0)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Local local = aspect.to_local(sincos(lam), sincos(phi));
    const Real sine = hypot(local.east, local.north);
    const Real k = select(sine == 0, 1, atan2(sine, local.up) / sine);
    return {k * local.east, k * local.north,
            aspect.is_polar() ? aspect.at_opposite_pole(phi, 1e-10) : local.one_plus_up() < 1e-14};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real distance = hypot(x, y);
    const SinCos arc = sincos(min(distance, pi));
    const Real k = select(distance == 0, 1, abs(arc.sin) / distance);
    const Global point = aspect.to_global({k * x, k * y, arc.cos});
    return {point.longitude(), point.latitude(), distance > pi + slack(1e-10)};
  }

  /// At the angular distance c, the factor c / sin c is (c/2) / sin(c/2), a series in cos(c/2), over that
  /// cosine. Only the factor's excess over 1 is computed, whose rounding shows less.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const Local local = aspect.to_local(lam.sincos(), phi.sincos());
    const Real cosine = sqrt(fma(local.up, 0.5, 0.5));
    const Series numerator = Series::of([](const Real& c) { return acos(c) / sqrt(1 - c * c) - c; }, 0.5, 1);
    Real excess = numerator(cosine) / cosine;
    Mask served = local.up > -0.5;
    region(Frequency::fallback, !served, {excess, served}, [&] {
      const Real sine = sqrt(fma(local.east, local.east, square(local.north)));
      excess = fast::atan2(sine, local.up) / sine - 1;
      served = local.up > -0.999999;
    });
    path.require(served);
    return {{fma(excess, local.east, local.east)}, {fma(excess, local.north, local.north)}};
  }

  /// sin c / c and cos c are series in c², which is x² + y².
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    constexpr double reach2 = 9.85;
    const Real east = x.get(), north = y.get(), arc2 = fma(east, east, square(north));
    path.require(arc2 < reach2);
    const Real excess = arc2 * Series::of([](const Real& u) { return (sin(sqrt(u)) / sqrt(u) - 1) / u; }, 0,
                                          reach2, series_tolerance / reach2)(arc2);
    const Real up = fma(arc2,
                        Series::of([](const Real& u) { return (cos(sqrt(u)) - 1) / u; }, 0, reach2,
                                   series_tolerance / reach2)(arc2),
                        1);
    const Bearing bearing(path, aspect.to_global({fma(excess, east, east), fma(excess, north, north), up}));
    return {bearing.longitude, bearing.latitude};
  }

  Aspect aspect;
};

class EllipsoidalAzimuthalEquidistant : public NearGeodesics {
 public:
  explicit EllipsoidalAzimuthalEquidistant(const Definition& definition)
      : NearGeodesics(definition, Radius::length),
        geodesics(1, definition.ellipsoid.f),
        origin(geodesics.parallel(sincos_of_latitude(definition.lat_0))) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Geodesics::Path path = geodesics.between(origin, lam, phi);
    const Real radius = geodesics.distance(path) / origin.beta.cos;
    return {radius * path.departure().sin, radius * path.departure().cos};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const auto [lam, phi, azimuth, failed] = geodesics.at_distance(origin, sincos(atan2(x, y)), hypot(x, y));
    return {wrap_longitude(lam), phi, failed};
  }

  Geodesics geodesics;
  Geodesics::Parallel origin;
};

/// From a pole of the ellipsoid, where the geodesics are the meridians.
class PolarAzimuthalEquidistant : public Projection {
 public:
  explicit PolarAzimuthalEquidistant(const Definition& definition)
      : meridian(definition.ellipsoid),
        sign(copysign(1, definition.lat_0)),
        quadrant(meridian.radius * half_pi) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real radius = abs(quadrant - meridian.distance(sign * phi));
    const SinCos longitude = sincos(lam);
    return {radius * longitude.sin, -sign * radius * longitude.cos};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    return {atan2(x, without_negative_zero(-sign * y)), sign * meridian.latitude(quadrant - hypot(x, y))};
  }

  MeridianArc meridian;
  Real sign, quadrant;
};

class GuamAzimuthalEquidistant : public Projection {
 public:
  explicit GuamAzimuthalEquidistant(const Definition& definition)
      : ellipsoid(definition.ellipsoid),
        meridian(ellipsoid),
        lat_0(definition.lat_0),
        origin_distance(meridian.distance(lat_0)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos latitude = sincos(phi);
    const Real x = lam * ellipsoid.parallel_radius(latitude);
    return {x, meridian.distance(phi, latitude) - origin_distance + 0.5 * x * lam * latitude.sin};
  }

  /// The method prescribes exactly three rounds.
  Geodetic inverse(const Real& x, const Real& y) const override {
    Real phi = lat_0, nu;
    for (int round = 0; round < 3; ++round) {
      const SinCos latitude = sincos(phi);
      nu = ellipsoid.normal_radius(latitude.sin);
      phi = meridian.latitude(origin_distance + y - 0.5 * square(x) * (latitude.sin / (latitude.cos * nu)));
    }
    return {x / (nu * cos(phi)), phi};
  }

  Ellipsoid ellipsoid;
  MeridianArc meridian;
  Real lat_0, origin_distance;
};

inline std::unique_ptr<const Projection> make_aeqd(Definition& definition) {
  const bool guam = definition.parameters.flag("guam");
  if (definition.ellipsoid.is_sphere()) return std::make_unique<AzimuthalEquidistant>(definition);
  if (guam) return std::make_unique<GuamAzimuthalEquidistant>(definition);
  if (Aspect(sincos(definition.lat_0)).is_polar())
    return std::make_unique<PolarAzimuthalEquidistant>(definition);
  return std::make_unique<EllipsoidalAzimuthalEquidistant>(definition);
}

inline Family aeqd_family() {
  return {.name = "aeqd",
          .title = "Azimuthal equidistant",
          .parameters = "guam",
          .make = make_aeqd,
          .fast_path = {.forward = "within 120 degrees of the origin on an ellipsoid, and 179.9 on a sphere",
                        .inverse = "within 171 degrees of the origin on an ellipsoid, and 179.8 on a sphere",
                        .setups = "a sphere, or an origin off the poles without +guam"},
          .example = {"+proj=aeqd +lat_0=45 +R=6371000", {-60, 0, 60, 80}},
          .setups = {{"+lat_0=0"},
                     {"+lat_0=90"},
                     {"+lat_0=-90"},
                     {"+lat_0=52 +lon_0=10"},
                     {"+lat_0=-35 +lon_0=170"},
                     {"+guam +lat_0=13.47 +lon_0=144.75 +ellps=clrk66", {144, 13, 146, 14}}},
          .picture = {"+lat_0=40"}};
}

}  // namespace warpsmith::projections
