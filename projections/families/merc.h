// Mercator and Web Mercator: Snyder (1987), chapter 7. As in PROJ, a pole has a large but finite northing.
// Error: 8 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class Mercator : public FastProjection {
 public:
  explicit Mercator(const Definition& definition) : conformal(definition.ellipsoid), k_0(definition.k_0) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    return {k_0 * lam, k_0 * conformal.isometric(phi)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    return {x * (1 / k_0), conformal.from_isometric(y * (1 / k_0))};
  }

  /// ψ = log((1 + sin φ) / cos φ) − e·atanh(e·sin φ), and the second term is a series in sin φ.
  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const override {
    const auto isometric = [this](const SinCos& angle) {
      return by_series::isometric(conformal.ellipsoid, angle);
    };
    return {{lam.radians(), k_0}, {path.smooth(phi, isometric), k_0}};
  }

  /// tan(χ/2) = tanh(ψ/2) gives the conformal latitude, and φ is a series in that, with no iteration.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Real psi = y.times(1 / k_0);
    path.require(abs(psi) < 20);
    const auto latitude = [this](const Real& value) {
      return by_series::from_isometric(conformal.ellipsoid, value);
    };
    return {x.times(1 / k_0), path.smooth(psi, latitude)};
  }

  Known known() const override { return this; }

  ConformalLatitude conformal;
  Real k_0;  ///< The scale on the equator.
};

inline std::unique_ptr<const Projection> make_merc(Definition& definition) {
  if (definition.parameters.has("lat_ts")) definition.k_0 = definition.true_scale_radius();
  return std::make_unique<Mercator>(definition);
}

/// The spherical formulas, applied to geodetic latitudes.
inline std::unique_ptr<const Projection> make_webmerc(Definition& definition) {
  definition.use_sphere();
  definition.k_0 = Real::uniform(1);
  return std::make_unique<Mercator>(definition);
}

inline Family merc_family() {
  return {.name = "merc",
          .title = "Mercator",
          .parameters = "lat_ts",
          .make = make_merc,
          .fast_path = {.forward = any_point, .inverse = any_point},
          .example = {"+proj=merc +ellps=WGS84", most_of_world, Bounds{-170, 89.91, 170, 89.99}},
          .setups = {{"+lat_ts=-41 +lon_0=100"}, {"+over +lon_0=150 +ellps=WGS84", {-360, -85, 360, 85}}},
          .picture = {"", {-180, -80, 180, 80}}};
}

inline Family webmerc_family() {
  return {.name = "webmerc",
          .title = "Web Mercator",
          .make = make_webmerc,
          .fast_path = {.forward = any_point, .inverse = any_point},
          .example = {"+proj=webmerc +ellps=WGS84", most_of_world},
          .picture = {"", {-180, -80, 180, 80}}};
}

}  // namespace warpsmith::projections
