// Lambert conformal conic, with one or two standard parallels: Snyder (1987), chapter 15. The radius is
// ρ = ρ₁·exp(−n(ψ − ψ₁)); taking it from the first parallel keeps a shallow cone accurate to nanometres.
// Error: 2 nm forward and 3 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/cone.h"
#include "projections/families/shared/directions.h"

namespace warpsmith::projections {

class LambertConformalConic : public FastProjection {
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

  /// The whole of the rise is one smooth function of φ, which a fit may replace.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const auto rise_at = [this](const Real& psi) {
      return -cone.reference_radius * fast::expm1(n * (psi_1 - psi));
    };
    const Real rise = phi.has_pair() ? rise_at(by_series::isometric(conformal.ellipsoid, phi.sincos()))
                                     : path.smooth(phi.radians(), [this, rise_at](const Real& angle) {
                                         return rise_at(isometric_by_colatitude(angle));
                                       });
    return on_cone(cone, rise, n, lam);
  }

  /// ψ = ψ₁ − log(ρ²/ρ₁²) / 2n needs no root. The logarithm is also given ρ²/ρ₁² − 1, which keeps a shallow
  /// cone accurate. Then 2·exp(−|ψ|) is the radius in the stereographic plane of the nearer pole.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const OffCone polar(cone, path, x, y);
    const Real unit = 1 / square(cone.reference_radius);
    const Real psi = fma(fast::log(polar.radius2 * unit, polar.growth * unit), -0.5 / n, psi_1);
    path.require(abs(psi) < 20);
    const auto latitude = [this](const Real& value) {
      return copysign(half_pi - stereographic_colatitude(conformal, fma(fast::expm1(-abs(value)), 2, 2)),
                      value);
    };
    return {polar.angle * (1 / n), path.smooth(psi, latitude)};
  }

  Known known() const override { return this; }

  ConformalLatitude conformal;
  Real n;      ///< The cone's constant.
  Real psi_1;  ///< The isometric latitude of the first standard parallel, which is the cone's reference.
  Cone cone;   ///< Includes k_0.

 private:
  /// |ψ| is an even series in the colatitude, less the colatitude's logarithm. That needs no sine or cosine.
  Real isometric_by_colatitude(const Real& phi) const {
    const Real rounded = half_pi.value(), colatitude = (rounded - abs(phi)) + (half_pi - rounded);
    const Series rest = Series::even(
        [&](const Real& angle) { return conformal.isometric(half_pi - angle) - log(rounded / angle); },
        half_pi);
    return copysign(fast::log_ratio(rounded, colatitude) + rest(colatitude), phi);
  }

  Real rise(const Real& phi) const {
    const Real shrink = expm1(n * (psi_1 - conformal.isometric(phi)));
    return -cone.reference_radius * select(abs(phi) >= half_pi - 1e-10, -1, shrink);
  }
};

inline Family lcc_family() {
  return {
      .name = "lcc",
      .title = "Lambert conformal conic",
      .parameters = "lat_1 lat_2",
      .make = make_core<LambertConformalConic>,
      .fast_path = {.forward = any_point, .inverse = "off the apex"},
      .example = {"+proj=lcc +lat_0=46.5 +lon_0=3 +lat_1=49 +lat_2=44 +x_0=700000 +y_0=6600000 +ellps=GRS80",
                  {-9, 41, 10, 51}},
      .setups = {{"+lat_1=30 +lat_2=60 +lat_0=40 +lon_0=-96"}, {"+lat_1=-40 +lat_2=-40 +lat_0=-90"}},
      .picture = {"+lat_1=20 +lat_2=50", {-180, -30, 180, 90}}};
}

}  // namespace warpsmith::projections
