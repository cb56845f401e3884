// Equal Earth: Šavrič, Patterson and Jenny (2018), on the authalic sphere. A point above or below the map is
// taken to lie on the pole's line, as in PROJ.
// Error: 4 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/parallels.h"

namespace warpsmith::projections {

class EqualEarth : public FastProjection {
 public:
  explicit EqualEarth(const Definition& definition) : authalic(definition.ellipsoid) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real sin_theta = authalic.q(sin(phi)) * (m / authalic.q_pole), theta = asin(sin_theta);
    return {authalic.radius * lam * width(theta, sqrt(fma(-sin_theta, sin_theta, 1))),
            authalic.radius * polynomial(theta, height)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real top = polynomial(pi / 3, height), northing = clamp(y / authalic.radius, -top, top);
    Real theta = northing / height[1];
    const Mask failed = solve_polynomial(height, northing, theta);
    const SinCos trig = sincos(theta);
    return {x / (authalic.radius * width(theta, trig.cos)), authalic.from_sine(trig.sin / m), failed};
  }

  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    return parallels_forward(*this, lam, phi);
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    return pole_line_inverse(*this, path, x, y);
  }

  AuthalicLatitude authalic;
  Real m = sqrt(Real(3)) / 2;  ///< sin θ = m·sin ξ
  /// y as a polynomial in θ.
  std::array<Real, 10> height = {0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796};

 private:
  /// x/λ, which makes the areas equal.
  Real width(const Real& theta, const Real& cos_theta) const {
    return cos_theta / (m * polynomial(theta, derivative(height)));
  }
};

inline Family eqearth_family() {
  return {.name = "eqearth",
          .title = "Equal Earth",
          .make = make_core<EqualEarth>,
          .fast_path = {.forward = any_point, .inverse = "on the map"},
          .example = {"+proj=eqearth +ellps=WGS84", most_of_world},
          .setups = {{"+lon_0=-90"}}};
}

}  // namespace warpsmith::projections
