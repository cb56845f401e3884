// Hotine oblique Mercator: Snyder (1987), chapter 9, and EPSG methods 9812 (+no_uoff) and 9815. It is the
// Mercator projection of Gauss's conformal sphere about a central line, which is given by a centre and an
// azimuth or by two points.
#pragma once

#include "projections/math/geometry.h"
#include "projections/math/latitude.h"
#include "projections/math/longitude.h"

namespace warpsmith::projections {

class ObliqueMercator : public Projection {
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

}  // namespace warpsmith::projections
