// Gnomonic: Snyder (1987), chapter 22, on the sphere; Karney (2013), section 8, on the ellipsoid.
#pragma once

#include "projections/math/geodesic.h"
#include "projections/math/geometry.h"

namespace warpsmith::projections {

class Gnomonic : public Projection {
 public:
  explicit Gnomonic(const Definition& definition) : aspect(sincos(definition.lat_0)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Local local = aspect.to_local(sincos(lam), sincos(phi));
    return {local.east / local.up, local.north / local.up, local.up <= 1e-10};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Global point = aspect.to_global({x, y, 1});
    return {point.longitude(), point.latitude()};
  }

  Aspect aspect;
};

class EllipsoidalGnomonic : public Projection {
 public:
  explicit EllipsoidalGnomonic(const Definition& definition)
      : geodesics(definition.ellipsoid, definition.lat_0) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    const Geodesics::Path path = geodesics.path_to(lam, phi);
    const Real radius = path.reduced_length / path.scale;
    return {radius * path.azimuth.sin, radius * path.azimuth.cos, path.scale <= 1e-15};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const auto [lam, phi, failed] = geodesics.at_gnomonic_radius(sincos(atan2(x, y)), hypot(x, y));
    return {lam, phi, failed};
  }

  Geodesics geodesics;
};

inline std::unique_ptr<const Projection> make_gnom(Definition& definition) {
  if (definition.ellipsoid.is_sphere()) return std::make_unique<Gnomonic>(definition);
  return std::make_unique<EllipsoidalGnomonic>(definition);
}

}  // namespace warpsmith::projections
