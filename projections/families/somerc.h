// Swiss oblique Mercator: the Mercator projection of Gauss's conformal sphere about the great circle that
// runs due east through the origin. As in PROJ, the far hemisphere is folded onto the near one.
#pragma once

#include "projections/math/geometry.h"
#include "projections/math/latitude.h"

namespace warpsmith::projections {

class SwissObliqueMercator : public Projection {
 public:
  explicit SwissObliqueMercator(const Definition& definition)
      : gauss(definition.ellipsoid, definition.lat_0),
        aspect(gauss.origin),
        scale(definition.k_0 * gauss.radius) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Local local = aspect.to_local(sincos(gauss.exponent * lam), gauss.to_sphere(phi));
    return {scale * atan2(local.east, abs(local.up)),
            scale * asinh(local.north / hypot(local.east, local.up))};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const SinCos along = sincos(x / scale);
    const Global point = aspect.to_global({along.sin, sinh(y / scale), along.cos});
    return {atan2(point.y, abs(point.x)) / gauss.exponent, gauss.from_tangent(point.latitude_tangent())};
  }

  GaussSphere gauss;
  Aspect aspect;
  Real scale;
};

}  // namespace warpsmith::projections
