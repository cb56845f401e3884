#include "projections/math/sphere.h"

namespace warpsmith::projections {

Real Local::one_plus_up() const {
  Real sum = 1 + up;
  when(up < -0.5, {sum}, [&] { sum = fma(east, east, square(north)) / (1 - up); });
  return sum;
}

Aspect::Aspect(const SinCos& origin_latitude) : origin(origin_latitude) {
  if (abs(origin.cos) < 1e-10) {
    kind = origin.sin > 0 ? Kind::north_pole : Kind::south_pole;
    origin = {copysign(Real::uniform(1), origin.sin), Real::uniform(0)};
  } else if (abs(origin.sin) < 1e-10) {
    kind = Kind::equatorial;
    origin = {Real::uniform(0), Real::uniform(1)};
  }
}

Local Aspect::to_local(const SinCos& lam, const SinCos& phi) const {
  const Real east = phi.cos * lam.sin, x = phi.cos * lam.cos;
  if (kind == Kind::equatorial) return {east, phi.sin, x};
  if (is_polar()) return {east, -origin.sin * x, origin.sin * phi.sin};
  return {east, fma(origin.cos, phi.sin, -origin.sin * x), fma(origin.sin, phi.sin, origin.cos * x)};
}

Global Aspect::to_global(const Local& local) const {
  if (kind == Kind::equatorial) return {local.up, local.east, local.north};

  if (is_polar())
    return {without_negative_zero(-origin.sin * local.north), local.east, origin.sin * local.up};
  return {fma(origin.cos, local.up, -origin.sin * local.north), local.east,
          fma(origin.sin, local.up, origin.cos * local.north)};
}

}  // namespace warpsmith::projections
