// Sine and cosine in Q1.62: 64-bit integers with 62 fraction bits. It pays on GPUs whose integer units are
// many times faster than their fp64 units.
#pragma once

#include "emit/math/math.h"

namespace warpsmith::projections {

/// For |angle| ≤ π, within 7e-16 of the true values. The error is absolute: about 1e-18 near a zero. Any
/// other angle gives meaningless numbers.
emit::SinCos sincos_q62(const emit::Real& angle);

}  // namespace warpsmith::projections
