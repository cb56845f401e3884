// Mercator and Web Mercator: Snyder (1987), chapter 7. As in PROJ, a pole has a large but finite northing.
#pragma once

#include "projections/math/latitude.h"
#include "projections/pipeline/projection.h"

namespace warpsmith::projections {

class Mercator : public Projection {
 public:
  explicit Mercator(const Definition& definition) : conformal(definition.ellipsoid), k_0(definition.k_0) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    return {k_0 * lam, k_0 * conformal.isometric(phi)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    return {x * (1 / k_0), conformal.from_isometric(y * (1 / k_0))};
  }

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

}  // namespace warpsmith::projections
