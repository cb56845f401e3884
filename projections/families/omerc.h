// Hotine oblique Mercator: Snyder (1987), chapter 9, and EPSG methods 9812 (+no_uoff) and 9815. It is the
// Mercator projection of Gauss's conformal sphere about a central line, which is given by a centre and an
// azimuth or by two points.
// Error: 2 nm forward and 3 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/directions.h"
#include "projections/step/longitude.h"

namespace warpsmith::projections {

class ObliqueMercator : public FastProjection {
 public:
  explicit ObliqueMercator(Definition& definition)
      : gauss(definition.ellipsoid, definition.lat_0), scale(definition.k_0 * gauss.radius) {
    StepParameters& parameters = definition.parameters;
    parameters.require(half_pi - abs(definition.lat_0) > 1e-7, "lat_0", "must not be a pole");
    const bool by_azimuth = parameters.has("alpha") || parameters.has("gamma");
    const CentralLine line = by_azimuth ? line_by_azimuth(parameters) : line_by_points(parameters);
    definition.set_central_meridian(line.node);
    crossing = sincos(line.crossing_azimuth);

    const bool no_uoff = parameters.flag("no_uoff"), no_off = parameters.flag("no_off");
    const Real to_centre = atan2(abs(gauss.origin.sin), gauss.origin.cos * abs(cos(line.azimuth)));
    u_0 = by_azimuth && (no_uoff || no_off) ? Real::uniform(0) : copysign(to_centre, gauss.origin.sin);
    rotation = sincos(parameters.angle("gamma", line.azimuth));
    unrectified = parameters.flag("no_rot");
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos latitude = gauss.to_sphere(phi), longitude = sincos(gauss.exponent * lam);
    const Real east = latitude.cos * longitude.sin, node = latitude.cos * longitude.cos;
    const Real along = fma(latitude.sin, crossing.cos, east * crossing.sin);
    const Real across = fma(east, crossing.cos, -(latitude.sin * crossing.sin));
    const Real u = atan2(along, node), v = asinh(across / hypot(along, node));
    const Mask failed = 1 - abs(across) < 1e-10;
    if (unrectified) return {scale * u, scale * v, failed};
    const Complex grid = Complex{u - u_0, v} * Complex{scale * rotation.cos, scale * rotation.sin};
    return {grid.im, grid.re, failed};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Complex skew = unrectified ? Complex{x / scale, y / scale}
                                     : Complex{y, x} * Complex{rotation.cos / scale, -rotation.sin / scale};
    const SinCos u = sincos(unrectified ? skew.re : skew.re + u_0);
    const Real across = sinh(skew.im);
    const Global point = {u.cos, fma(across, crossing.cos, u.sin * crossing.sin),
                          fma(u.sin, crossing.cos, -(across * crossing.sin))};
    return {point.longitude() / gauss.exponent, gauss.from_tangent(point.latitude_tangent()),
            !is_finite(across)};
  }

  /// The same rotation, of the vector (cos λ, sin λ, sinh ψ), which needs no normalizing.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const OnSphere place(gauss, path, lam, phi);
    const Real along = fma(place.height, crossing.cos, place.longitude.sin * crossing.sin);
    const Real across = fma(place.longitude.sin, crossing.cos, -place.height * crossing.sin);
    const Real u = fast::atan2(along, place.longitude.cos), v = across_mercator(path, across, place.length);
    if (unrectified) return {{u, scale}, {v, scale}};
    const Complex grid = Complex{u - u_0, v} * Complex{rotation.cos, rotation.sin};
    return {{grid.im, scale}, {grid.re, scale}};
  }

  /// The point is (cos u, sin u, sinh v) in the axes of the central line, and its length is cosh v.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real unit = x.scale / scale;
    const Complex skew = unrectified
                             ? Complex{x.value * unit, y.value * unit}
                             : Complex{y.value, x.value} * Complex{rotation.cos * unit, -rotation.sin * unit};
    path.require((abs(skew.re) < 7) & (abs(skew.im) < 7));
    const SinCos u = fast::sincos(unrectified ? skew.re : skew.re + u_0);
    const fast::SinhCosh v = fast::sinhcosh(skew.im);
    return off_sphere(gauss, path,
                      {u.cos, fma(v.sinh, crossing.cos, u.sin * crossing.sin),
                       fma(u.sin, crossing.cos, -v.sinh * crossing.sin)},
                      v.cosh);
  }

  GaussSphere gauss;
  Real scale;        ///< k_0 times the sphere's radius: Snyder's A/B.
  SinCos crossing;   ///< The central line's azimuth on the equator, γ₀. The frame's meridian is there.
  Real u_0;          ///< The arc from there to the grid's origin.
  SinCos rotation;   ///< From the skew grid to the rectified one.
  bool unrectified;  ///< +no_rot: the result is u and v themselves.

 private:
  struct CentralLine {
    Real node, crossing_azimuth, azimuth;
  };

  Real azimuth_at_centre(const Real& crossing_azimuth, StepParameters& parameters, const char* name) const {
    const Real sine = sin(crossing_azimuth) / gauss.origin.cos;
    parameters.require(abs(sine) <= 1 + 1e-14, name, "gives a central line that never reaches +lat_0");
    return clamped_asin(sine);
  }

  CentralLine line_by_azimuth(StepParameters& parameters) const {
    const Real azimuth = parameters.has("alpha")
                             ? parameters.angle("alpha")
                             : azimuth_at_centre(parameters.angle("gamma"), parameters, "gamma");
    const Real from_node = atan2(gauss.origin.sin * sin(azimuth), abs(cos(azimuth)));
    return {parameters.angle("lonc", 0) - from_node / gauss.exponent,
            parameters.has("alpha") ? asin(sin(azimuth) * gauss.origin.cos) : parameters.angle("gamma"),
            azimuth};
  }

  CentralLine line_by_points(StepParameters& parameters) const {
    const Real lat_1 = parameters.latitude("lat_1", 0), lat_2 = parameters.latitude("lat_2", 0);
    parameters.require(half_pi - abs(lat_1) > 1e-7, "lat_1", "must not be a pole");
    parameters.require(half_pi - abs(lat_2) > 1e-7, "lat_2", "must not be a pole");
    parameters.require((abs(lat_1) > 1e-7) & (abs(lat_1 - lat_2) > 1e-7), "lat_1",
                       "must differ from 0 and from +lat_2, unless +alpha or +gamma is given");
    const Real lon_1 = parameters.angle("lon_1", 0);
    const Real half_span = wrap_longitude(lon_1 - parameters.angle("lon_2", 0)) / 2;
    const Real psi_1 = gauss.isometric(lat_1), psi_2 = gauss.isometric(lat_2);
    const Real ratio = tanh((psi_1 + psi_2) / 2) / tanh((psi_1 - psi_2) / 2);
    const Real node =
        wrap_longitude(lon_1 - half_span - atan(ratio * tan(gauss.exponent * half_span)) / gauss.exponent);
    const Real crossing_azimuth = atan(sin(gauss.exponent * wrap_longitude(lon_1 - node)) / sinh(psi_1));
    parameters.require(is_finite(crossing_azimuth), "lat_1", "and +lat_2 do not determine a central line");
    return {node, crossing_azimuth, azimuth_at_centre(crossing_azimuth, parameters, "lat_1")};
  }
};

inline Family omerc_family() {
  return {.name = "omerc",
          .title = "Hotine oblique Mercator",
          .parameters = "lonc alpha gamma no_uoff no_off no_rot lat_1 lon_1 lat_2 lon_2",
          .make = make_core<ObliqueMercator>,
          .fast_path = {.forward = "within 53 degrees of the central line",
                        .inverse = "within 7 radii of the origin"},
          .example =
              {"+proj=omerc +no_uoff +lat_0=4 +lonc=102.25 +alpha=323.025796466667 +gamma=323.130102361111 "
               "+k=0.99984 +x_0=804671 +ellps=GRS80",
               {99, 1, 105, 7}},
          .setups = {{"+lat_0=4 +lonc=115 +alpha=53.3158 +gamma=53.1301 +k=0.99984"},
                     {"+lat_0=57 +lonc=-133.6667 +alpha=323.1301 +no_uoff"},
                     {"+lat_0=-30 +lonc=20 +gamma=-25"},
                     {"+lat_0=40 +lat_1=47.5 +lon_1=-122.3 +lat_2=25.7 +lon_2=-80.2"},
                     {"+lat_0=40 +lonc=-100 +alpha=30 +no_rot +ellps=GRS80"}},
          .picture = {"+lat_0=30 +alpha=50", {-45, -15, 45, 75}}};
}

}  // namespace warpsmith::projections
