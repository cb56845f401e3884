#include "projections/math/polynomials.h"

namespace warpsmith::projections {

Remainder::Remainder(std::span<const Real> c, const Complex& w) {
  if (!c.empty()) lower = c.back();
  if (c.size() < 2) return;
  upper = c.back();
  lower = c[c.size() - 2];
  const Real trace = w.re + w.re, norm = squared_length(w);
  for (std::size_t k = c.size() - 2; k-- > 0;) {
    const Real next = fma(trace, *upper, lower);
    lower = fma(-norm, *upper, c[k]);
    upper = next;
  }
}

Complex real_polynomial(const Complex& w, std::span<const Real> c) {
  const Remainder rest(c, w);
  return {rest.add_to(rest.lower, w.re), rest.add_to(0, w.im)};
}

Monomials::Monomials(std::initializer_list<int> row_lengths, int extra) : row_lengths_(row_lengths) {
  for (int& length : row_lengths_) length += extra;
  for (int length = extra; length > 0; --length) row_lengths_.push_back(length);
}

std::vector<double> Monomials::at(double u, double v, double factor) const {
  std::vector<double> values;
  for (const int length : row_lengths_) {
    values.push_back(factor);
    for (int j = 1; j < length; ++j) values.push_back(values.back() * v);
    factor *= u;
  }
  return values;
}

Real Monomials::sum(const Real& u, const Real& v, std::span<const Real> coefficients) const {
  std::vector<Real> rows;
  for (const int length : row_lengths_) {
    rows.push_back(polynomial(v, coefficients.first(length)));
    coefficients = coefficients.subspan(length);
  }
  return polynomial(u, rows);
}

}  // namespace warpsmith::projections
