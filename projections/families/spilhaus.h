// Spilhaus's map of the world ocean: an oblique aspect of Adams's second world in a square, on the conformal
// sphere. The defaults put the square's edges on land.
// Error: 4 nm forward and 6 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/square.h"

namespace warpsmith::projections {

class Spilhaus : public Projection {
 public:
  explicit Spilhaus(Definition& definition)
      : conformal(definition.ellipsoid), aspect(conformal.conformal(origin_latitude(definition))) {
    StepParameters& parameters = definition.parameters;
    definition.set_central_meridian(parameters.angle("lon_0", 66.94970198 * degree));
    parameters.require(!aspect.is_polar(), "lat_0", "must not be a pole");
    const SinCos azi = sincos(parameters.angle("azi", 40.17823482 * degree));
    // Beyond that, PROJ's map is no longer centred on the origin.
    parameters.require(azi.cos > 0, "azi", "must be within 90° of north");
    azimuth = {azi.cos, azi.sin};
    const Real scale = definition.k_0 *
                       definition.ellipsoid.parallel_radius(sincos(origin_latitude(definition))) /
                       aspect.origin.cos;
    const SinCos turn = sincos(quarter_pi - parameters.angle("rot", quarter_pi));
    to_map = {scale * turn.cos, scale * turn.sin};
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Local local = aspect.to_local(sincos(lam), conformal.conformal(phi));
    const auto [east, north] = Complex{local.east, local.north} * azimuth;
    // Lagrange's projection takes the world to a hemisphere: it halves λ, and the sine of its latitude is
    // tan(φ/2).
    const Real parallel = hypot(local.up, east), sine = north / (1 + parallel),
               cosine = sqrt(2 * parallel / (1 + parallel));
    const SinCos half = sincos(0.5 * atan2(east, local.up));
    const Complex diagonal = Complex{cosine * half.sin, sine} / eighth_turn;
    const Complex point = hemisphere.to_square({diagonal.re, diagonal.im, abs(cosine * half.cos)}) * to_map;
    return {point.re, point.im};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Complex point = Complex{x, y} / to_map;
    const Local local = hemisphere.from_square(point);
    const auto [across, sine] = Complex{local.east, local.north} * eighth_turn;
    // Doubling both angles again gives a vector of length 1 + sine².
    const auto [east, north] = Complex{2 * across * local.up, 2 * sine} / azimuth;
    const Global direction = aspect.to_global({east, north, (local.up - across) * (local.up + across)});
    return {direction.longitude(), conformal.from_tangent(direction.latitude_tangent()),
            hemisphere.is_outside(point)};
  }

  HemisphereInSquare hemisphere;
  ConformalLatitude conformal;
  Aspect aspect;  ///< Of the conformal sphere.
  Complex eighth_turn = {cos(quarter_pi), sin(quarter_pi)};
  Complex azimuth;  ///< Turns +azi to the north.
  Complex to_map;   ///< The scale, and the turn by +rot.

 private:
  static Real origin_latitude(const Definition& definition) {
    return definition.parameters.latitude("lat_0", -49.56371678 * degree);
  }
};

inline Family spilhaus_family() {
  return {.name = "spilhaus",
          .title = "Spilhaus",
          .parameters = "azi rot",
          .make = make_core<Spilhaus>,
          .example = {"+proj=spilhaus +ellps=WGS84", {-20, -80, 160, 0}},
          .setups = {{""}, {"+lat_0=20 +lon_0=-100 +azi=-30 +rot=10 +k_0=1.4 +ellps=WGS84"}}};
}

}  // namespace warpsmith::projections
