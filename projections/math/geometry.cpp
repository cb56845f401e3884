#include "projections/math/geometry.h"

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

Planar Cone::to_plane(const Real& rise, const Real& angle) const {
  const SinCos half = sincos(0.5 * angle);
  const Real chord = 2 * (reference_radius - rise) * half.sin;
  return {chord * half.cos, fma(chord, half.sin, rise) + reference_y};
}

Cone::Polar Cone::to_polar(const Real& x, const Real& y) const {
  const Real above = y - reference_y, below_apex = reference_radius - above;
  const Real radius = sign * hypot(x, below_apex), sum = reference_radius + radius;
  const Real rise = fma(above, reference_radius + below_apex, -square(x)) / sum;
  return {select(sum == 0, 0, rise), radius, atan2(sign * x, without_negative_zero(sign * below_apex))};
}

StandardParallels::StandardParallels(StepParameters& parameters, bool second_defaults_to_first)
    : lat_1(parameters.latitude("lat_1", 0)),
      lat_2(parameters.latitude("lat_2", second_defaults_to_first ? lat_1 : 0)) {
  parameters.require(abs(lat_1 + lat_2) >= 1e-10, "lat_1",
                     "and +lat_2 must not be opposite, or both on the equator");
}

Geodetic invert_numerically(const Projection& projection, const Real& x, const Real& y, Geodetic guess) {
  Real &lam = guess.lam, &phi = guess.phi;
  const Real h = sqrt(epsilon());
  guess.failed |= iterate(30, {lam, phi}, [&] {
    const Planar here = projection.forward(lam, phi);
    const Planar east = projection.forward(lam + h, phi), north = projection.forward(lam, phi + h);
    const Real x_lam = east.x - here.x, y_lam = east.y - here.y;
    const Real x_phi = north.x - here.x, y_phi = north.y - here.y;
    const Real dx = x - here.x, dy = y - here.y;
    // A point that is already right stays, even at a pole, where the Jacobian is singular.
    const Mask exact = abs(dx) + abs(dy) <= epsilon() * (abs(x) + abs(y));
    const Real scale = select(exact, 0, h / (x_lam * y_phi - x_phi * y_lam));
    const Real lam_step = scale * (dx * y_phi - dy * x_phi), phi_step = scale * (dy * x_lam - dx * y_lam);
    // Long steps overshoot on the curved edges of a world map.
    lam += clamp(lam_step, -0.5, 0.5);
    phi += clamp(phi_step, -0.3, 0.3);
    return needs_another_step(abs(lam_step) + abs(phi_step));
  });
  guess.failed |= !(abs(phi) <= half_pi + slack(1e-10));
  phi = clamp(phi, -half_pi, half_pi);
  return guess;
}

}  // namespace warpsmith::projections
