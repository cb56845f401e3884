// Stereographic and UPS: Snyder (1987), chapter 21. The polar aspects are EPSG's variants A and B; the others
// project the conformal sphere, and differ from EPSG's oblique method, which is sterea.
// Error: 3 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "emit/trace/tracer.h"
#include "projections/families/shared/directions.h"

namespace warpsmith::projections {

/// The sphere's projection, with tan(c/2) for radius at the angular distance c from the origin. It fails
/// where 1 + cos c is no more than `tolerance`.
inline Planar stereographic(const Local& local, const Real& scale, double tolerance) {
  const Real nearness = local.one_plus_up(), k = scale / nearness;
  return {k * local.east, k * local.north, nearness <= max(tolerance, 0x1p-54)};
}

/// The inverse, as a vector that is not of unit length.
inline Local inverse_stereographic(const Real& x, const Real& y, const Real& scale) {
  const Real east = x * (1 / scale), north = y * (1 / scale);
  return {2 * east, 2 * north, 1 - fma(east, east, square(north))};
}

class Stereographic : public FastProjection {
 public:
  explicit Stereographic(const Definition& definition)
      : conformal(definition.ellipsoid), aspect(conformal.conformal(definition.lat_0)) {
    const Ellipsoid& ellipsoid = definition.ellipsoid;
    const Real lat_ts = abs(definition.parameters.latitude("lat_ts", half_pi));
    if (!aspect.is_polar()) {
      scale = 2 * definition.k_0 * ellipsoid.parallel_radius(sincos(definition.lat_0)) / aspect.origin.cos;
    } else if (half_pi - lat_ts < 1e-10) {
      scale = 2 * definition.k_0 / (sqrt(ellipsoid.one_es) * exp(ellipsoid.e * atanh(ellipsoid.e)));
    } else {
      scale = ellipsoid.parallel_radius(sincos(lat_ts)) / conformal.half_colatitude_tangent(lat_ts);
    }
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const bool sphere = conformal.ellipsoid.is_sphere();
    const SinCos longitude = sincos(lam);
    if (!aspect.is_polar()) {
      return stereographic(aspect.to_local(longitude, conformal.conformal(phi)), scale, sphere ? 1e-10 : 0);
    }
    const Real towards_pole = aspect.origin.sin * phi;
    const Real radius =
        select(towards_pole >= half_pi - 1e-15, 0, scale * conformal.half_colatitude_tangent(towards_pole));
    return {radius * longitude.sin, -aspect.origin.sin * radius * longitude.cos,
            sphere ? aspect.at_opposite_pole(phi, 1e-8) : false};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Global point = aspect.to_global(inverse_stereographic(x, y, scale));
    return {point.longitude(), conformal.from_tangent(point.latitude_tangent())};
  }

  /// tan(c/2) = sin c / (1 + cos c), and a rotation gives both from the sine and cosine of the conformal
  /// latitude, which are series in sin φ. At a pole, sin c is the cosine of that latitude itself.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const Local local =
        aspect.to_local(lam.sincos(), by_series::conformal(conformal.ellipsoid, phi.sincos()));
    path.require(local.up > -0.5);
    const Real nearness = 1 + local.up;
    if (aspect.is_polar()) {
      const Real radius = by_series::conformal(conformal.ellipsoid, phi.sincos()).cos / nearness;
      return {{radius * lam.sincos().sin, scale}, {radius * lam.sincos().cos, -aspect.origin.sin * scale}};
    }
    return {{local.east / nearness, scale}, {local.north / nearness, scale}};
  }

  /// In the hemisphere of a polar aspect, the colatitude is an odd series in the radius.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Local local = Stereogram(path, x, y, scale).local;
    const Global point = aspect.to_global(local);
    if (!aspect.is_polar()) {
      const Bearing bearing(path, point);
      return {bearing.longitude, by_series::from_conformal(conformal.ellipsoid, bearing.latitude)};
    }
    const Real radius = hypot(local.east, local.north);
    path.require(radius > HotPath::margin);
    Real phi =
        fma(stereographic_colatitude(conformal, radius), -aspect.origin.sin, aspect.origin.sin * half_pi);
    region(Frequency::fallback, radius > 2, {phi},
           [&] { phi = by_series::from_conformal(conformal.ellipsoid, fast::atan2_right(point.z, radius)); });
    return {fast::atan2(point.y, point.x), phi};
  }

  Known known() const override { return this; }

  ConformalLatitude conformal;
  Aspect aspect;  ///< Of the conformal sphere.
  Real scale;     ///< The radius on the map over tan(c/2). In a polar aspect that tangent is Snyder's t.
};

inline void define_ups(Definition& definition) {
  definition.require_ellipsoid();
  definition.parameters.require(!definition.parameters.has("lat_ts"), "lat_ts", "is fixed in UPS");
  definition.lat_0 = Real::uniform(definition.parameters.flag("south") ? -1 : 1) * half_pi;
  definition.k_0 = Real::uniform(0.994);
  definition.frame.x_0 = Real::uniform(2000000);
  definition.frame.y_0 = Real::uniform(2000000);
  definition.set_central_meridian(0);
}

inline std::unique_ptr<const Projection> make_stere(Definition& definition) {
  if (definition.name == "ups") define_ups(definition);
  return std::make_unique<Stereographic>(definition);
}

inline Family stere_family() {
  return {.name = "stere",
          .other_names = {"ups"},
          .title = "Stereographic, and Universal Polar Stereographic",
          .parameters = "lat_ts south",
          .make = make_stere,
          .fast_path = {.forward = "within 120 degrees of the origin",
                        .inverse = "within 179 degrees of the origin"},
          .example = {"+proj=stere +lat_0=-90 +lat_ts=-71 +ellps=WGS84", {-180, -89, 180, -60}},
          .setups = {{"+lat_0=0"},
                     {"+lat_0=90"},
                     {"+lat_0=-90"},
                     {"+lat_0=52 +lon_0=10"},
                     {"+lat_0=-35 +lon_0=170"},
                     {"+lat_0=-90 +lat_ts=-71"},
                     {"+proj=ups +south +ellps=WGS84"}},
          .picture = {"+lat_0=90", {-180, -30, 180, 90}}};
}

}  // namespace warpsmith::projections
