// The fast paths of the two maps that follow an ellipsoid's geodesics from their origin.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

/// Polynomials serve the points within about 1,500 km of the origin. The equidistant map has far_geodesics.h
/// for the others, and for the whole of its way back.
class NearGeodesics : public FastProjection {
 public:
  /// What the distance from the origin of the map is, along a geodesic.
  enum class Radius { length, gnomonic };

  NearGeodesics(const Definition& definition, Radius radius)
      : ellipsoid_(definition.ellipsoid), origin_(sincos_of_latitude(definition.lat_0)), radius_(radius) {}

  Projected fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const final;
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const final;

 private:
  Ellipsoid ellipsoid_;
  SinCos origin_;
  Radius radius_;
};

}  // namespace warpsmith::projections
