#include "projections/math/numerics.h"

#include <utility>

namespace warpsmith::projections {

SinCos normalized(const Real& sine, const Real& cosine) {
  const Real length = hypot(sine, cosine);
  return {sine / length, cosine / length};
}

SinCos sincos_of_latitude(const Real& phi) {
  const auto [sine, cosine] = sincos(phi);
  return {sine, max(cosine, 6.123233995736766e-17)};
}

Real angle_minus_sine(const Real& x, const Real& sin_x) {
  std::array<Real, 10> taylor;
  Real term = -1;
  for (std::size_t k = 0; k < taylor.size(); ++k) {
    term /= -static_cast<double>((2 * k + 2) * (2 * k + 3));
    taylor[k] = term;
  }
  const Real x2 = square(x);
  return select(x < 1, x * x2 * polynomial(x2, taylor), x - sin_x);
}

Complex operator*(const Complex& a, const Complex& b) {
  return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

Complex operator/(const Complex& a, const Complex& b) {
  const Real norm = squared_length(b);
  return a * Complex{b.re / norm, -b.im / norm};
}

Complex complex_polynomial(const Complex& z, std::span<const Complex> c) {
  Complex sum = c.back();
  for (std::size_t k = c.size() - 1; k-- > 0;) sum = sum * z + c[k];
  return sum;
}

Real sine_series(const SinCos& angle, std::span<const Real> c) {
  const Real twice_cosine = 2 * angle.cos;
  Real current = c.back(), previous = 0;
  for (std::size_t k = c.size() - 1; k-- > 0;) {
    previous = std::exchange(current, fma(twice_cosine, current, c[k] - previous));
  }
  return angle.sin * current;
}

Complex sine_series(const Complex& sine, const Complex& cosine, std::span<const Real> c) {
  const Complex twice_cosine = cosine + cosine;
  Complex current = {c.back(), 0}, previous;
  for (std::size_t k = c.size() - 1; k-- > 0;) {
    previous = std::exchange(current, twice_cosine * current + (Complex{c[k], 0} - previous));
  }
  return sine * current;
}

std::vector<Real> derivative(std::span<const Real> c) {
  std::vector<Real> result;
  for (std::size_t k = 1; k < c.size(); ++k) result.push_back(c[k] * static_cast<double>(k));
  return result;
}

Mask solve_polynomial(std::span<const Real> c, const Real& target, Real& x) {
  const std::vector<Real> slope = derivative(c);
  return iterate(30, {x}, [&] {
    const Real step = (polynomial(x, c) - target) / polynomial(x, slope);
    x -= step;
    return needs_another_step(step);
  });
}

}  // namespace warpsmith::projections
