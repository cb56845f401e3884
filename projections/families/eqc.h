// Equidistant cylindrical (plate carrée): EPSG methods 1028 and 1029.
#pragma once

#include "projections/math/latitude.h"
#include "projections/pipeline/projection.h"

namespace warpsmith::projections {

class EquidistantCylindrical : public Projection {
 public:
  explicit EquidistantCylindrical(const Definition& definition)
      : meridian(definition.ellipsoid),
        parallel_radius(definition.true_scale_radius()),
        origin_distance(meridian.distance(definition.lat_0)) {}

  Planar forward(const Real& lam, const Real& phi) const override {
    return {parallel_radius * lam, meridian.distance(phi) - origin_distance};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    return {x * (1 / parallel_radius), meridian.latitude(y + origin_distance)};
  }

  MeridianArc meridian;
  Real parallel_radius, origin_distance;
};

}  // namespace warpsmith::projections
