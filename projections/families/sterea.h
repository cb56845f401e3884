// Oblique (double) stereographic, EPSG method 9809: onto Gauss's conformal sphere, and from there to the
// plane.
// Error: 4 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/stere.h"

namespace warpsmith::projections {

class ObliqueStereographic : public FastProjection {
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

  /// For a vector of any length, tan(c/2) is its part across the axis over the length plus its part along it.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const OnSphere place(gauss, path, lam, phi);
    const Local local = place.seen_from(aspect);
    path.require(local.up > -0.5 * place.length);
    const Real k = 1 / (place.length + local.up);
    return {{k * local.east, scale}, {k * local.north, scale}};
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Stereogram place(path, x, y, scale);
    return off_sphere(gauss, path, aspect.to_global(place.local), place.length);
  }

  GaussSphere gauss;
  Aspect aspect;
  Real scale;
};

inline Family sterea_family() {
  return {.name = "sterea",
          .title = "Oblique (double) stereographic",
          .make = make_core<ObliqueStereographic>,
          .fast_path = {.forward = "within 120 degrees of the origin",
                        .inverse = "within 179 degrees of the origin"},
          .example = {"+proj=sterea +lat_0=52.1561605555556 +lon_0=5.38763888888889 +k=0.9999079 +x_0=155000 "
                      "+y_0=463000 +ellps=bessel",
                      {3.2, 50.7, 7.2, 53.7}},
          .setups = {{"+lat_0=0"},
                     {"+lat_0=90"},
                     {"+lat_0=-90"},
                     {"+lat_0=52 +lon_0=10"},
                     {"+lat_0=-35 +lon_0=170"}},
          .picture = {"+lat_0=52", {-90, 0, 90, 90}}};
}

}  // namespace warpsmith::projections
