// The special functions that planning spends its time in, in quadruple precision. They are within 10 units of
// the last place, which is 2·10^-33, and several times as fast as the C library's. It still takes zeros,
// infinities, NaNs, the ends of a function's domain, and arguments that are very large or small.
#pragma once

#include "base/quad.h"

namespace warpsmith::quad {

void sincos(Quad x, Quad* sine, Quad* cosine);
Quad sin(Quad x);
Quad cos(Quad x);
Quad tan(Quad x);
Quad asin(Quad x);
Quad acos(Quad x);
Quad atan(Quad x);
Quad atan2(Quad y, Quad x);
Quad exp(Quad x);
Quad sinh(Quad x);
Quad cosh(Quad x);
Quad log(Quad x);
Quad asinh(Quad x);
Quad atanh(Quad x);
Quad hypot(Quad x, Quad y);

}  // namespace warpsmith::quad
