// Swiss oblique Mercator: the Mercator projection of Gauss's conformal sphere about the great circle that
// runs due east through the origin. As in PROJ, the far hemisphere is folded onto the near one.
// Error: 4 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/directions.h"

namespace warpsmith::projections {

class SwissObliqueMercator : public FastProjection {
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

  /// The same rotation, of the vector (cos λ, sin λ, sinh ψ), which needs no normalizing.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const OnSphere place(gauss, path, lam, phi);
    const Local local = place.seen_from(aspect);
    return {{fast::atan2_right(local.east, abs(local.up)), scale},
            {across_mercator(path, local.north, place.length), scale}};
  }

  /// The point is (sin u, sinh v, cos u) in the axes of the origin, and its length is cosh v.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real along = x.times(1 / scale), across = y.times(1 / scale);
    path.require((abs(along) < 7) & (abs(across) < 7));
    const SinCos u = fast::sincos(along);
    const fast::SinhCosh v = fast::sinhcosh(across);
    const Global direction = aspect.to_global({u.sin, v.sinh, u.cos});
    return off_sphere(gauss, path, {abs(direction.x), direction.y, direction.z}, v.cosh);
  }

  GaussSphere gauss;
  Aspect aspect;
  Real scale;
};

inline Family somerc_family() {
  return {
      .name = "somerc",
      .title = "Swiss oblique Mercator",
      .make = make_core<SwissObliqueMercator>,
      .fast_path = {.forward = "within 53 degrees of the central line",
                    .inverse = "within 7 radii of the origin"},
      .example = {"+proj=somerc +lat_0=46.9524055555556 +lon_0=7.43958333333333 +x_0=2600000 +y_0=1200000 "
                  "+ellps=bessel",
                  {5.9, 45.8, 10.5, 47.9}},
      .setups = {{"+lat_0=46.95 +lon_0=7.44"}},
      .picture = {"+lat_0=47", {-45, 15, 45, 75}}};
}

}  // namespace warpsmith::projections
