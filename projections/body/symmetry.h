// The symmetries of a projection that save work on its derivatives. No family states them: they are found in
// quadruple precision, at points all over the globe. An analytic map that meets an equation at unrelated
// points meets it everywhere.
#pragma once

#include <optional>

#include "emit/math/derivatives.h"
#include "projections/math/ellipsoid.h"
#include "projections/math/numerics.h"

namespace warpsmith::projections {

/// The derivatives of x + iy.
struct Slopes {
  Complex by_lam, by_phi;

  /// From the duals of x and y. With only one direction, `by_phi` is zero.
  static Slopes of(const std::vector<Dual>& image);
};

struct Symmetry {
  /// `core` takes λ and φ to x and y, which are not finite where it fails. With `over`, λ may exceed ±π.
  Symmetry(const PointFunction& core, const Ellipsoid& ellipsoid, bool over);

  /// The Cauchy–Riemann equations hold.
  bool conformal = true;
  /// The n of a map that is the same on every meridian, but turned by n·λ, and has north up and east to the
  /// right at λ = 0. It is ±1 for a polar azimuthal map, and a literal zero for a cylindrical one.
  std::optional<Real> cone;
};

}  // namespace warpsmith::projections
