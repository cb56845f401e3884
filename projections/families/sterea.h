// Oblique (double) stereographic, EPSG method 9809: onto Gauss's conformal sphere, and from there to the
// plane.
#pragma once

#include "projections/families/stere.h"

namespace warpsmith::projections {

class ObliqueStereographic : public Projection {
 public:
  explicit ObliqueStereographic(const Definition& definition)
      : gauss(definition.ellipsoid, definition.lat_0),
        aspect(gauss.origin),
        scale(2 * definition.k_0 * gauss.radius) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    return stereographic(aspect.to_local(sincos(gauss.exponent * lam), gauss.to_sphere(phi)), scale, 0);
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Global point = aspect.to_global(inverse_stereographic(x, y, scale));
    return {point.longitude() / gauss.exponent, gauss.from_tangent(point.latitude_tangent())};
  }

  GaussSphere gauss;
  Aspect aspect;
  Real scale;
};

}  // namespace warpsmith::projections
