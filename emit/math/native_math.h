// The native math library of a CPU, which is the C library.
#pragma once

#include <cstdint>

namespace warpsmith::emit {

/// Replaces each x by the Function of x and y; sincos leaves the cosine in y. For double and float.
template <class Number>
void call_libm(std::int32_t function, Number* x, Number* y, std::int32_t count);

}  // namespace warpsmith::emit
