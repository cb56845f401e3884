// Albers equal-area conic: Snyder (1987), chapter 14. The radius satisfies ρ² = ρ₀² − (q − q₀)/n.
#pragma once

#include "projections/math/geometry.h"
#include "projections/math/latitude.h"

namespace warpsmith::projections {

class AlbersEqualArea : public Projection {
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

  AuthalicLatitude authalic;
  Real n, c;  ///< Snyder's n and C.
  Real q_0;   ///< At the latitude of the origin, which is the cone's reference.
  Cone cone;
};

}  // namespace warpsmith::projections
