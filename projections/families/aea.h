// Albers equal-area conic: Snyder (1987), chapter 14. The radius satisfies ρ² = ρ₀² − (q − q₀)/n.
// Error: 3 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/cone.h"

namespace warpsmith::projections {

class AlbersEqualArea : public FastProjection {
 public:
  explicit AlbersEqualArea(const Definition& definition) : authalic(definition.ellipsoid) {
    const StandardParallels parallels(definition.parameters, false);
    const SinCos first = sincos(parallels.lat_1), second = sincos(parallels.lat_2);
    const Real m_1 = definition.ellipsoid.parallel_radius(first),
               m_2 = definition.ellipsoid.parallel_radius(second);
    const Real q_1 = authalic.q(first.sin);
    n = parallels.is_secant() ? (square(m_1) - square(m_2)) / (authalic.q(second.sin) - q_1) : first.sin;
    c = square(m_1) + n * q_1;
    q_0 = authalic.q(sin(definition.lat_0));
    cone = {copysign(1, n), sqrt(max(c - n * q_0, Real::uniform(0))) / n, Real::uniform(0)};
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real q = authalic.q(sin(phi));
    const Real radii = sqrt(max(fma(-n, q, c), 0)) + n * cone.reference_radius;  // n(ρ + ρ₀)
    return cone.to_plane(select(radii == 0, 0, (q - q_0) / radii), n * lam);
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real q = fma(n, fma(y, 2 * cone.reference_radius - y, -square(x)), q_0);
    // PROJ gives the pole for any point beyond it on a sphere, but only for a near miss on an ellipsoid.
    const Mask beyond = authalic.ellipsoid.is_sphere() ? false : abs(q) > authalic.q_pole + slack(1e-7);
    return {cone.to_polar(x, y).angle / n, authalic.from_sine(q / authalic.q_pole), beyond};
  }

  /// q is a series in sin φ, and the rise ρ₀ − ρ is (q − q₀) / n(ρ + ρ₀), in which nothing cancels.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const Real sin_xi = by_series::authalic_sine(authalic, phi.sin()), &q_pole = authalic.q_pole;
    const Real radicand = fma(sin_xi, -n * q_pole, c);
    path.require(radicand > 1e-6);
    const Real rise = fma(sin_xi, q_pole, -q_0) / (sqrt(radicand) + n * cone.reference_radius);
    return on_cone(cone, rise, n, lam);
  }

  /// sin ξ is linear in ρ², so no root is taken, and φ is a series in ξ.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const OffCone polar(cone, path, x, y);
    const Real slope = -n / authalic.q_pole, origin = q_0 / authalic.q_pole;
    const Real sin_xi = fma(polar.growth, slope, origin);
    // Towards the cone's own pole, 1 − |sin ξ| is had without first rounding the sine.
    const Real gap = select(cone.sign * sin_xi > 0,
                            fma(polar.growth, -cone.sign * slope, 1 - cone.sign * origin), 1 - abs(sin_xi));
    path.require(gap > 1e-9);
    return {polar.angle * (1 / n), by_series::from_authalic(authalic, fast::asin(sin_xi, gap))};
  }

  AuthalicLatitude authalic;
  Real n, c;  ///< Snyder's n and C.
  Real q_0;   ///< At the latitude of the origin, which is the cone's reference.
  Cone cone;
};

inline Family aea_family() {
  return {
      .name = "aea",
      .title = "Albers equal-area",
      .parameters = "lat_1 lat_2",
      .make = make_core<AlbersEqualArea>,
      .fast_path = {.forward = "off the apex", .inverse = "off the apex, and on the map"},
      .example = {"+proj=aea +lat_0=23 +lon_0=-96 +lat_1=29.5 +lat_2=45.5 +ellps=GRS80", {-124, 25, -67, 49}},
      .setups = {{"+lat_1=30 +lat_2=60 +lat_0=40 +lon_0=-96"}, {"+lat_1=-40 +lat_2=-40 +lat_0=-90"}},
      .picture = {"+lat_1=20 +lat_2=50", {-180, -30, 180, 90}}};
}

}  // namespace warpsmith::projections
