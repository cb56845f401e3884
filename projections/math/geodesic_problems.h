// The geodesic problems as Geod states them: columns of degrees or radians, with NaN for a bad point. Angles
// are reduced in degrees, where that is exact, so that meridians, the equator and the poles are met exactly.
#pragma once

#include <span>

#include "projections/math/geodesic.h"

namespace warpsmith::projections {

struct GeodesicProblems {
  /// Each takes four columns, and gives those that warpsmith/geod.h lists for its namesake.
  std::vector<Real> fwd(std::span<const Real> inputs) const;
  std::vector<Real> inv(std::span<const Real> inputs) const;
  std::vector<Real> distance(std::span<const Real> inputs) const;
  std::vector<Real> edge(std::span<const Real> inputs) const;

  Geodesics geodesics;
  Real unit;  ///< The degrees in the caller's unit of angles.
  bool back_azimuth;
};

}  // namespace warpsmith::projections
