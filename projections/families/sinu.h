// Sinusoidal: Snyder (1987), chapter 30.
#pragma once

#include "projections/math/latitude.h"
#include "projections/pipeline/projection.h"

namespace warpsmith::projections {

class Sinusoidal : public Projection {
 public:
  explicit Sinusoidal(const Definition& definition) : ellipsoid(definition.ellipsoid), meridian(ellipsoid) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    if (ellipsoid.is_sphere()) return {lam * cos(phi), phi};
    const SinCos latitude = sincos(phi);
    return {lam * ellipsoid.parallel_radius(latitude), meridian.distance(phi, latitude)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    if (ellipsoid.is_sphere()) return {x / cos(y), y};
    const Real phi = meridian.latitude(y);
    return {select(abs(phi) >= half_pi, 0, x / ellipsoid.parallel_radius(sincos(phi))), phi,
            abs(phi) > half_pi + slack(1e-10)};
  }

  Ellipsoid ellipsoid;
  MeridianArc meridian;
};

}  // namespace warpsmith::projections
