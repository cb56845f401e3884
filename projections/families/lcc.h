// Lambert conformal conic, with one or two standard parallels: Snyder (1987), chapter 15. The radius is
// ρ = ρ₁·exp(−n(ψ − ψ₁)); taking it from the first parallel keeps a shallow cone accurate to nanometres.
#pragma once

#include "projections/math/geometry.h"
#include "projections/math/latitude.h"

namespace warpsmith::projections {

class LambertConformalConic : public Projection {
 public:
  explicit LambertConformalConic(const Definition& definition) : conformal(definition.ellipsoid) {
    StepParameters& parameters = definition.parameters;
    const StandardParallels parallels(parameters, true);
    const SinCos first = sincos(parallels.lat_1), second = sincos(parallels.lat_2);
    parameters.require(first.cos >= 1e-10, "lat_1", "must not be a pole");
    parameters.require(second.cos >= 1e-10, "lat_2", "must not be a pole");
    const Real m_1 = definition.ellipsoid.parallel_radius(first);
    psi_1 = conformal.isometric(parallels.lat_1);
    n = parallels.is_secant() ? log(m_1 / definition.ellipsoid.parallel_radius(second)) /
                                    (conformal.isometric(parallels.lat_2) - psi_1)
                              : first.sin;
    cone = {copysign(1, n), definition.k_0 * m_1 / n, 0};
    const Real lat_0 =
        parameters.has("lat_0") || parameters.has("lat_2") ? definition.lat_0 : parallels.lat_1;
    cone.reference_y = -rise(lat_0);
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    Planar planar = cone.to_plane(rise(phi), n * lam);
    planar.failed = cone.sign * phi <= 1e-10 - half_pi;
    return planar;
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Cone::Polar polar = cone.to_polar(x, y);
    const Real psi = psi_1 - log1p(max(-polar.rise / cone.reference_radius, -1)) / n;
    return {polar.angle / n, conformal.from_isometric(psi)};
  }

  ConformalLatitude conformal;
  Real n;      ///< The cone's constant.
  Real psi_1;  ///< The isometric latitude of the first standard parallel, which is the cone's reference.
  Cone cone;   ///< Includes k_0.

 private:
  Real rise(const Real& phi) const {
    const Real shrink = expm1(n * (psi_1 - conformal.isometric(phi)));
    return -cone.reference_radius * select(abs(phi) >= half_pi - 1e-10, -1, shrink);
  }
};

}  // namespace warpsmith::projections
