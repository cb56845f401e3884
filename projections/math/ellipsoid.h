// The figure of the Earth, or of another body.
#pragma once

#include "projections/math/portable.h"

namespace warpsmith::projections {

/// Every member is a uniform.
struct Ellipsoid {
  /// From the semi-major axis and the squared eccentricity.
  Ellipsoid(const Real& semi_major, const Real& eccentricity_squared);

  bool is_sphere() const { return es.quad() == 0; }
  /// The prime-vertical and meridional radii of curvature, in units of a.
  Real normal_radius(const Real& sin_phi) const { return 1 / sqrt(1 - es * square(sin_phi)); }
  Real meridional_radius(const Real& sin_phi) const;
  /// The radius of a parallel, in units of a: Snyder's m.
  Real parallel_radius(const SinCos& phi) const { return phi.cos / sqrt(1 - es * square(phi.sin)); }

  Real a, b;
  Real es, e, one_es;  ///< e², e and 1 − e².
  Real f, n;           ///< The flattening and the third flattening.
};

}  // namespace warpsmith::projections
