// Special functions of portable code. Known arguments are evaluated in quadruple precision. A varying one
// goes to the library in force (see UseMath): the platform's, or ours in own_math.h.
#pragma once

#include <span>

#include "emit/trace/real.h"

namespace warpsmith::emit {

struct SinCos {
  Real sin, cos;
};

SinCos sincos(const Real& x);
Real sin(const Real& x);
Real cos(const Real& x);
Real tan(const Real& x);
Real asin(const Real& x);
Real acos(const Real& x);
Real atan(const Real& x);
Real atan2(const Real& y, const Real& x);
Real sinh(const Real& x);
Real cosh(const Real& x);
Real tanh(const Real& x);
Real asinh(const Real& x);
Real atanh(const Real& x);
Real exp(const Real& x);
Real expm1(const Real& x);
Real log(const Real& x);
Real log1p(const Real& x);
/// For x ≥ 0.
Real pow(const Real& x, const Real& y);
Real cbrt(const Real& x);
Real hypot(const Real& x, const Real& y);

/// c[0] + c[1]·x + c[2]·x² + …, by Horner's rule with fma.
Real polynomial(const Real& x, std::span<const Real> c);
Real polynomial(const Real& x, std::initializer_list<Real> c);

}  // namespace warpsmith::emit
