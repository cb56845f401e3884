// Small numerical tools that the projections share. All work on uniform and varying values alike.
#pragma once

#include "projections/math/portable.h"

namespace warpsmith::projections {

/// One of PROJ's tolerances, widened to cover the rounding errors of a narrower format.
inline Real slack(double tolerance) { return max(tolerance, 8 * epsilon()); }

/// How far rounding can move a coordinate of about 1. Inputs are doubles even in the reference.
inline Real rounding_error() { return 4 * max(epsilon(), 0x1p-52); }

/// Whether a Newton step was large enough for its square, the error left after it, to matter.
inline Mask needs_another_step(const Real& step) { return abs(step) > sqrt(epsilon()) / 8; }

/// For the second argument of atan2, so that a pole or an apex gets the central meridian and not its
/// opposite.
inline Real without_negative_zero(const Real& x) { return select(x == 0, 0, x); }

/// asin of a value that rounding may have pushed past ±1.
inline Real clamped_asin(const Real& x) { return asin(clamp(x, -1, 1)); }

inline SinCos doubled(const SinCos& a) { return {2 * a.sin * a.cos, (a.cos - a.sin) * (a.cos + a.sin)}; }

/// The angle of a vector that is not zero.
SinCos normalized(const Real& sine, const Real& cosine);

/// sincos of a latitude, whose cosine is at least that of the double nearest π/2. A pole so has the same
/// finite tangent in every format as it has in PROJ.
SinCos sincos_of_latitude(const Real& phi);

/// x − sin x for x ≥ 0, without the cancellation near zero.
Real angle_minus_sine(const Real& x, const Real& sin_x);

struct Complex {
  Real re, im;
};

inline Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator-(const Complex& a, const Complex& b) { return {a.re - b.re, a.im - b.im}; }
inline Real squared_length(const Complex& z) { return fma(z.re, z.re, square(z.im)); }
Complex operator*(const Complex& a, const Complex& b);
Complex operator/(const Complex& a, const Complex& b);

/// c[0] + c[1]·z + c[2]·z² + …
Complex complex_polynomial(const Complex& z, std::span<const Complex> c);

/// Σ c[k]·sin((k + 1)·angle), by Clenshaw's recurrence; and the same for a complex angle.
Real sine_series(const SinCos& angle, std::span<const Real> c);
Complex sine_series(const Complex& sine, const Complex& cosine, std::span<const Real> c);

/// Solves f(x) = target from a first guess, where f is the polynomial c. Returns whether it failed to.
Mask solve_polynomial(std::span<const Real> c, const Real& target, Real& x);

/// The coefficients of the derivative of the polynomial c.
std::vector<Real> derivative(std::span<const Real> c);

}  // namespace warpsmith::projections
