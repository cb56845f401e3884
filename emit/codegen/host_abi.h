// What CPU code and its loader agree on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpsmith::emit {

/// The entry point. `count` is a positive multiple of host_batch.
using HostEntry = void (*)(const double* const* inputs, double* const* outputs, std::size_t count,
                           const std::uint64_t* block);
inline constexpr std::size_t host_batch = 32;

/// The two imports `void (int32 function, Real* x, Real* y, int32 count)`, for doubles and for floats. They
/// replace each x by the C library's function of x and y; sincos leaves the cosine in y.
inline constexpr const char* libm_double = "warpsmith_libm_f64";
inline constexpr const char* libm_float = "warpsmith_libm_f32";

}  // namespace warpsmith::emit
