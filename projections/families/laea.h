// Lambert azimuthal equal-area: Snyder (1987), chapter 24. The authalic sphere is projected, and then
// stretched so that the scale at the origin is true in every direction.
#pragma once

#include "projections/math/geometry.h"
#include "projections/math/latitude.h"

namespace warpsmith::projections {

class LambertAzimuthalEqualArea : public Projection {
 public:
  explicit LambertAzimuthalEqualArea(const Definition& definition)
      : authalic(definition.ellipsoid), aspect(authalic.authalic(definition.lat_0)) {
    x_scale = aspect.is_polar()
                  ? authalic.radius
                  : definition.ellipsoid.parallel_radius(sincos(definition.lat_0)) / aspect.origin.cos;
    y_scale = square(authalic.radius) / x_scale;
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Local local = aspect.to_local(sincos(lam), authalic.authalic(phi));
    const Real nearness = local.one_plus_up(), k = sqrt(2 / nearness);
    return {x_scale * k * local.east, y_scale * k * local.north,
            aspect.is_polar() ? aspect.at_opposite_pole(phi, 1e-10) : nearness <= 1e-10};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real east = x * (1 / x_scale), north = y * (1 / y_scale);
    const Real chord2 = fma(east, east, square(north));
    const Real k = sqrt(max(fma(chord2, -0.25, 1), square(epsilon())));
    const Global point = aspect.to_global({k * east, k * north, fma(chord2, -0.5, 1)});
    return {point.longitude(), authalic.geodetic(point.latitude()), chord2 > 4 + 4 * rounding_error()};
  }

  AuthalicLatitude authalic;
  Aspect aspect;          ///< Of the authalic sphere.
  Real x_scale, y_scale;  ///< Snyder's R_q·D and R_q/D.
};

}  // namespace warpsmith::projections
