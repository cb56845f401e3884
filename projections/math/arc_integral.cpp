#include "projections/math/arc_integral.h"

#include "projections/math/chebyshev.h"

namespace warpsmith::projections {

ArcIntegral::ArcIntegral(int power, int terms, const std::function<Real(const Real&)>& f) : power_(power) {
  Quads values = chebyshev_nodes(2 * terms);
  for (Quad& value : values) value = f(Real::literal(value * value)).quad();
  const Quads powers = to_powers(chebyshev_coefficients(values), 1);
  Quad weight = 1;
  for (std::size_t even = 0; even < powers.size(); even += 2) {
    const auto n = static_cast<Quad>(even + power);
    if (n > 1) weight *= (n - 1) / n;
    weighted_.push_back(Real::uniform(powers[even] * weight));
    divisors_.push_back(Real::literal(1 / (n * weight)));
  }
}

Real ArcIntegral::over(const End& from, const End& to, const Real& length, const Real& peak) const {
  // The partial sums of Horner's rule in the peak are the coefficients of the terms at the ends.
  std::vector<Real> at_ends(weighted_.size());
  Real sum = weighted_.back();
  for (std::size_t term = weighted_.size(); term-- > 0;) {
    at_ends[term] = sum * divisors_[term];
    if (term > 0) sum = fma(sum, peak, weighted_[term - 1]);
  }
  const auto at = [&](const End& end) {
    return (power_ == 2 ? end.sine * end.rise : end.rise) * polynomial(square(end.sine), at_ends);
  };
  const Real periodic = at(from) - at(to);
  return power_ == 2 ? fma(sum * peak, length, periodic) : periodic;
}

}  // namespace warpsmith::projections
