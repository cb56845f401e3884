// Polynomials of the plane: in a complex number, and in two real ones.
#pragma once

#include <optional>
#include <vector>

#include "projections/math/numerics.h"

namespace warpsmith::projections {

/// A polynomial with real coefficients at a complex w, as lower + upper·w. That is its remainder by the real
/// quadratic whose root is w, and takes two instructions a term where Horner's rule takes four (Knuth, TAOCP
/// 4.6.4).
struct Remainder {
  Remainder(std::span<const Real> c, const Complex& w);

  /// sum + upper·x.
  Real add_to(const Real& sum, const Real& x) const { return upper ? fma(x, *upper, sum) : sum; }

  Real lower = 0;
  std::optional<Real> upper;
};

/// c[0] + c[1]·w + c[2]·w² + …
Complex real_polynomial(const Complex& w, std::span<const Real> c);

/// Some terms uⁱvʲ, for a fit by least squares.
class Monomials {
 public:
  /// For each power of u, how many powers of v go with it. `extra` raises the degree by so much.
  Monomials(std::initializer_list<int> row_lengths, int extra = 0);

  /// Their values times a factor, row by row.
  std::vector<double> at(double u, double v, double factor = 1) const;
  /// Their sum with these coefficients. The rows are summed first, which costs nothing if v is known.
  Real sum(const Real& u, const Real& v, std::span<const Real> coefficients) const;

 private:
  std::vector<int> row_lengths_;
};

}  // namespace warpsmith::projections
