// Our math library. It uses only IEEE arithmetic and integer operations, so it gives the same bits on every
// GPU and CPU. docs/short-kernels.md has its errors, measured against mpmath.
#pragma once

#include "emit/math/math.h"
#include "emit/trace/graph.h"

namespace warpsmith::emit {

/// What math.h does under MathLibrary::own, special values included. Angles are reduced accurately up to
/// 2^45, and give NaN beyond; hypot overflows when its squares do. Of sincos it gives the sine.
Real own_function(Function function, const Real& x, const Real& y);
SinCos own_sincos(const Real& x);

/// The same without the handling of special values, for code that has tested its range. Outside the range the
/// result is some number. Known arguments are evaluated in quadruple precision.
namespace fast {

struct SinhCosh {
  Real sinh, cosh;
};

/// |x| < 2^45.
SinCos sincos(const Real& x);
/// |x| ≤ π/4.
SinCos sincos_quarter(const Real& x);
/// |x| ≤ π/2.
Real sin_half(const Real& x);
/// Finite, and not both zero. A zero x counts as positive.
Real atan2(const Real& y, const Real& x);
/// x ≥ 0 as well.
Real atan2_right(const Real& y, const Real& x);
/// |x| ≤ 1/5.
Real atanh_fifth(const Real& x);
/// |x| ≤ 1; NaN beyond.
Real asin(const Real& x);
/// The same, where the caller knows gap = 1 − |x| better than x tells it.
Real asin(const Real& x, const Real& gap);
/// |x| < 700.
Real expm1(const Real& x);
SinhCosh sinhcosh(const Real& x);
/// log(n/d) with one division, for positive normal numbers.
Real log_ratio(const Real& n, const Real& d);
/// log x for a positive normal x, where the caller knows excess = x − 1 better than x tells it.
Real log(const Real& x, const Real& excess);
/// x^(−1/3), for a positive normal x.
Real reciprocal_cbrt(const Real& x);

}  // namespace fast
}  // namespace warpsmith::emit
