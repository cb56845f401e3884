#include "projections/math/wrap.h"

namespace warpsmith::projections {

Mask needs_wrapping(const Real& lam) { return abs(lam) >= pi + angle_slack; }

Real remove_turns(const Real& lam) { return fma(floor((lam + pi) / two_pi), -two_pi, lam); }

Real wrap_longitude(const Real& lam) {
  Real wrapped = lam;
  when_rarely(needs_wrapping(lam), {wrapped}, [&] { wrapped = remove_turns(wrapped); });
  return wrapped;
}

Real wrap_longitude_once(const Real& lam) {
  return select(needs_wrapping(lam), lam - copysign(two_pi, lam), lam);
}

}  // namespace warpsmith::projections
