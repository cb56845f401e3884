// Geodesics on an oblate ellipsoid, after Karney, "Algorithms for geodesics" (2013). Lengths are in units of
// a, and the arithmetic is fp64 whatever the format in force.
//
// It departs from the paper in two ways. The Fourier coefficients of the integrals come from sampling their
// integrands, not from series; and nearly antipodal points have no special first guess, but bisect.
#pragma once

#include "projections/math/ellipsoid.h"

namespace warpsmith::projections {

/// Geodesics from one point on the central meridian.
class Geodesics {
 public:
  struct Path {
    SinCos azimuth;  ///< At the origin.
    Real distance;
    Real reduced_length, scale;  ///< Karney's m12 and M12.
  };
  struct Destination {
    Real lam, phi;
    Mask failed;
  };

  Geodesics(const Ellipsoid& ellipsoid, const Real& lat_0);

  /// The shortest path to a point.
  Path path_to(const Real& lam, const Real& phi) const;
  Destination at_distance(const SinCos& azimuth, const Real& distance) const;
  /// The first point at which reduced_length / scale has the given value.
  Destination at_gnomonic_radius(const SinCos& azimuth, const Real& radius) const;

 private:
  Ellipsoid ellipsoid_;
  SinCos origin_;  ///< The parametric latitude.
};

}  // namespace warpsmith::projections
