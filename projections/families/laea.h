// Lambert azimuthal equal-area: Snyder (1987), chapter 24. The authalic sphere is projected, and then
// stretched so that the scale at the origin is true in every direction.
// Error: 3 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "emit/trace/tracer.h"
#include "projections/families/shared/directions.h"

namespace warpsmith::projections {

class LambertAzimuthalEqualArea : public FastProjection {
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

  /// The radius is the chord 2·sin(c/2), which is sin c over √((1 + cos c) / 2). The sine and cosine of the
  /// authalic latitude are series in sin φ.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const Local local = aspect.to_local(lam.sincos(), by_series::authalic(authalic, phi.sincos()));
    Real half_nearness = fma(local.up, 0.5, 0.5);
    Mask served = local.up > -0.5;
    region(Frequency::fallback, !served, {half_nearness, served}, [&] {
      half_nearness = 0.5 * local.one_plus_up();
      served = local.up > -0.999999;
    });
    path.require(served);
    const Real k = 1 / sqrt(half_nearness);
    return {{k * local.east, x_scale}, {k * local.north, y_scale}};
  }

  /// From the chord d, cos c = 1 − d²/2 and sin c = d·√(1 − d²/4).
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real east = x.times(1 / x_scale), north = y.times(1 / y_scale);
    const Real chord2 = fma(east, east, square(north)), k = sqrt(fma(chord2, -0.25, 1));
    path.require(chord2 < 3.999998);
    return place_of(path, aspect.to_global({k * east, k * north, fma(chord2, -0.5, 1)}),
                    [this](const Real& xi) { return authalic.geodetic(xi); });
  }

  Known known() const override { return this; }

  AuthalicLatitude authalic;
  Aspect aspect;          ///< Of the authalic sphere.
  Real x_scale, y_scale;  ///< Snyder's R_q·D and R_q/D.
};

inline Family laea_family() {
  return {
      .name = "laea",
      .title = "Lambert azimuthal equal-area",
      .make = make_core<LambertAzimuthalEqualArea>,
      .fast_path = {.forward = "within 179.9 degrees of the origin",
                    .inverse = "within 179.9 degrees of the origin"},
      .example = {"+proj=laea +lat_0=52 +lon_0=10 +x_0=4321000 +y_0=3210000 +ellps=GRS80", {-30, 25, 44, 84}},
      .setups = {{"+lat_0=0"},
                 {"+lat_0=90"},
                 {"+lat_0=-90"},
                 {"+lat_0=52 +lon_0=10"},
                 {"+lat_0=-35 +lon_0=170"},
                 {"+lat_0=90 +a=3396190 +b=3376200"}},
      .picture = {"+lat_0=52"}};
}

}  // namespace warpsmith::projections
