// A hemisphere in a square, conformally: Adams (1925), Elliptic functions applied to conformal world maps.
//
// With the square's sides along east and north, a point of the hemisphere is
//
//   east = sin m·√(1 − sin²n / 2)    north = sin n·√(1 − sin²m / 2)    up = cos m·cos n
//
// and its image is (F(m), F(n)), where F is the elliptic integral of the first kind for k² = 1/2. PROJ takes
// F from a short Chebyshev series, which is up to 1e-7 off. That series is the contract.
#pragma once

#include "projections/math/sphere.h"
#include "projections/step/family.h"

namespace warpsmith::projections {

class HemisphereInSquare {
 public:
  HemisphereInSquare();

  /// Of a unit vector whose `up` is not negative.
  Complex to_square(const Local& point) const;
  /// A point outside the square is taken to lie on its edge.
  Local from_square(const Complex& point) const;
  /// Whether a point is outside by more than rounding.
  Mask is_outside(const Complex& point) const;

  /// The true F(π/2), which is half the square's side.
  static constexpr double half_side = 1.8540746773013719;

 private:
  std::vector<Real> integral_;  ///< F, in powers of its argument.
  Real reach_;                  ///< The series at π/2.
};

}  // namespace warpsmith::projections
