// Exact derivatives, as a pass over a body's graph: it is replayed with the slopes of each value beside it.
//
// A select, a region or a case of a dispatch gives the slopes of the branch that the point took. A table's
// elements are constants, so an interpolated grid has the slopes of its interpolant. A loop that carries a
// word is a search or a sum, and is differentiated round by round. Any other loop is taken to converge. Its
// slopes settle later than its values, so it goes on at the final values until they have.
#pragma once

#include "emit/trace/body.h"

namespace warpsmith::emit {

/// A number, and its derivatives in some directions.
struct Dual {
  Real value;
  std::vector<Real> slopes;
};

struct Derivatives {
  std::vector<Dual> outputs;
  /// Where a formula is so near a singularity that rounding may spoil its slopes: a divisor, a radicand or a
  /// radius would vanish within 2^-20 of the scale, or the argument of an absolute value within rounding.
  Mask doubtful = false;
};

/// Records the body's outputs in the current trace, with their derivatives with respect to its first
/// `directions` inputs. The body must have been traced in fp64 with the native library, whose functions are
/// single nodes; the replay calls the library that is in force. `scale` is a typical distance in the first
/// two inputs.
Derivatives differentiate(const Body& body, std::span<const Real> inputs, int directions, const Real& scale);

/// The same for ordinary points, at which every number is finite and of moderate size. That permits cheaper
/// special functions, Newton's method for divisions and roots, and dropping the products of a literal zero.
/// A point is also doubtful where an argument leaves the range of these.
Derivatives differentiate_fast(const Body& body, std::span<const Real> inputs, int directions,
                               const Real& scale);

/// Derivatives for known inputs, from differences in quadruple precision.
Derivatives differences(const PointFunction& function, std::span<const Real> inputs, int directions);

/// x moved by a distance: towards zero, which stays inside a map's edges, or away from it if `reach` would
/// get there, since zero may be a kink.
Real moved_inward(const Real& x, const Real& distance, const Real& reach);

}  // namespace warpsmith::emit
