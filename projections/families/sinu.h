// Sinusoidal: Snyder (1987), chapter 30.
// Error: 5 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/parallels.h"

namespace warpsmith::projections {

class Sinusoidal : public FastProjection {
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

  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    return parallels_forward(*this, lam, phi);
  }

  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    return meridional_inverse(*this, path, x, y);
  }

  Known known() const override { return this; }

  Ellipsoid ellipsoid;
  MeridianArc meridian;
};

inline Family sinu_family() {
  return {.name = "sinu",
          .title = "Sinusoidal",
          .make = make_core<Sinusoidal>,
          .fast_path = {.forward = any_point, .inverse = "on the map, and 0.001 radii or more from a pole"},
          .example = {"+proj=sinu +ellps=WGS84", most_of_world, Bounds{-170, 89.91, 170, 89.99}},
          .setups = {{"+lon_0=-60"}}};
}

}  // namespace warpsmith::projections
