#include "projections/step/longitude.h"

namespace warpsmith::projections {
namespace {

constexpr double slack = 1e-12;

Mask needs_wrapping(const Real& lam) { return abs(lam) >= pi + slack; }

Real remove_turns(const Real& lam) { return fma(floor((lam + pi) / two_pi), -two_pi, lam); }

}  // namespace

Real wrap_longitude(const Real& lam) {
  Real wrapped = lam;
  when_rarely(needs_wrapping(lam), {wrapped}, [&] { wrapped = remove_turns(wrapped); });
  return wrapped;
}

Real wrap_longitude_once(const Real& lam) {
  return select(needs_wrapping(lam), lam - copysign(two_pi, lam), lam);
}

void admit_geographic(Point& point, bool over) {
  when_rarely(needs_wrapping(point.x) | (abs(point.y) > half_pi), {point.x, point.y, point.failed}, [&] {
    point.failed |= (abs(point.y) > half_pi + slack) | (abs(point.x) > 10);
    point.y = clamp(point.y, -half_pi, half_pi);
    if (!over) point.x = select(needs_wrapping(point.x), remove_turns(point.x), point.x);
  });
}

}  // namespace warpsmith::projections
