// Cylindrical equal-area: Snyder (1987), chapter 10.
#pragma once

#include "projections/math/latitude.h"
#include "projections/pipeline/projection.h"

namespace warpsmith::projections {

class CylindricalEqualArea : public Projection {
 public:
  explicit CylindricalEqualArea(const Definition& definition)
      : authalic(definition.ellipsoid),
        k_0(definition.parameters.has("lat_ts") ? definition.true_scale_radius() : definition.k_0) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    return {k_0 * lam, authalic.q(sin(phi)) * (0.5 / k_0)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real sin_xi = y * (2 * k_0 / authalic.q_pole);
    return {x * (1 / k_0), authalic.from_sine(sin_xi), abs(sin_xi) > 1 + slack(1e-10)};
  }

  AuthalicLatitude authalic;
  Real k_0;  ///< The scale along the equator.
};

}  // namespace warpsmith::projections
