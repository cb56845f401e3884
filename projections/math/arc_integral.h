// Integrals along a great circle of smooth functions of the latitude β.
//
// With σ the arc from the equator and α₀ the azimuth there, sin β = cos α₀ sin σ. A polynomial in sin β
// therefore integrates term by term, by the reduction formula
//
//     ∫ sinⁿσ dσ = (n − 1)/n ∫ sinⁿ⁻²σ dσ − sinⁿ⁻¹σ cos σ / n.
//
// The result needs σ at neither end: cos α₀ cos σ is the rate at which sin β grows along the arc.
#pragma once

#include <vector>

#include "projections/math/portable.h"

namespace warpsmith::projections {

class ArcIntegral {
 public:
  /// An end of an arc.
  struct End {
    Real sine;  ///< sin β.
    Real rise;  ///< d(sin β)/dσ, which is cos β times the cosine of the azimuth.
  };

  /// Of sin^power β · f(sin²β), where the power is 1 or 2. f is replaced by the polynomial of so many terms
  /// that matches it at Chebyshev nodes.
  ArcIntegral(int power, int terms, const std::function<Real(const Real&)>& f);

  /// `length` is the arc's σ, and `peak` is cos²α₀, the greatest sin²β on its circle.
  Real over(const End& from, const End& to, const Real& length, const Real& peak) const;

 private:
  int power_;
  /// Each coefficient times the product of the reduction's factors (n − 1)/n down from its own power, and
  /// the reciprocal of n times that product.
  std::vector<Real> weighted_, divisors_;
};

}  // namespace warpsmith::projections
