#include "projections/families/shared/numerical_inverse.h"

namespace warpsmith::projections {

Geodetic invert_numerically(const Projection& projection, const Real& x, const Real& y, Geodetic guess) {
  Real &lam = guess.lam, &phi = guess.phi;
  const Real h = sqrt(epsilon());
  guess.failed |= iterate(30, {lam, phi}, [&] {
    const Planar here = projection.forward(lam, phi);
    const Planar east = projection.forward(lam + h, phi), north = projection.forward(lam, phi + h);
    const Real x_lam = east.x - here.x, y_lam = east.y - here.y;
    const Real x_phi = north.x - here.x, y_phi = north.y - here.y;
    const Real dx = x - here.x, dy = y - here.y;
    // At a pole the Jacobian is singular, and a point that is already right stays. Elsewhere even a step of
    // zero is taken, because the derivatives of the inverse come from it.
    const Real determinant = x_lam * y_phi - x_phi * y_lam;
    const Mask exact = abs(dx) + abs(dy) <= epsilon() * (abs(x) + abs(y));
    const Real scale = select(exact & (abs(determinant) < epsilon() / 1024), 0, h / determinant);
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
