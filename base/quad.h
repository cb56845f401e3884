// Quadruple precision, which is IEEE 754's binary128. This is the one place that knows what a processor calls
// the type. The functions are the C library's: glibc has them under the same names on every processor, but
// declares them only to some compilers.
#pragma once

namespace warpsmith {

#ifdef __x86_64__
using Quad = __float128;
#else
using Quad = long double;
static_assert(__LDBL_MANT_DIG__ == 113, "Warpsmith needs a binary128 type");
#endif

namespace binary128 {

Quad abs(Quad x) asm("fabsf128");
Quad copysign(Quad magnitude, Quad sign) asm("copysignf128");
Quad floor(Quad x) asm("floorf128");
Quad rint(Quad x) asm("rintf128");
Quad frexp(Quad x, int* exponent) asm("frexpf128");
Quad sqrt(Quad x) asm("sqrtf128");
Quad cbrt(Quad x) asm("cbrtf128");
Quad hypot(Quad x, Quad y) asm("hypotf128");
Quad pow(Quad x, Quad y) asm("powf128");
Quad exp(Quad x) asm("expf128");
Quad expm1(Quad x) asm("expm1f128");
Quad log(Quad x) asm("logf128");
Quad log1p(Quad x) asm("log1pf128");
void sincos(Quad x, Quad* sine, Quad* cosine) asm("sincosf128");
Quad sin(Quad x) asm("sinf128");
Quad cos(Quad x) asm("cosf128");
Quad tan(Quad x) asm("tanf128");
Quad asin(Quad x) asm("asinf128");
Quad acos(Quad x) asm("acosf128");
Quad atan(Quad x) asm("atanf128");
Quad atan2(Quad y, Quad x) asm("atan2f128");
Quad sinh(Quad x) asm("sinhf128");
Quad cosh(Quad x) asm("coshf128");
Quad tanh(Quad x) asm("tanhf128");
Quad asinh(Quad x) asm("asinhf128");
Quad atanh(Quad x) asm("atanhf128");

}  // namespace binary128
}  // namespace warpsmith
