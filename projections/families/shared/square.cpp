#include "projections/families/shared/square.h"

namespace warpsmith::projections {

HemisphereInSquare::HemisphereInSquare() : integral_{0} {
  // F(m)/m, in the Chebyshev polynomials of 2m/π.
  const Quads series = {1.09587285415519,     0, 0.0914203033408211,   0, -0.00575574836830288, 0,
                        -0.0012804644680613,  0, 5.30394739921063e-05, 0, 3.12960480765314e-05, 0,
                        2.02692115653689e-07, 0, -8.58691003636495e-07};
  for (const Quad term : to_powers(series, half_pi.quad())) integral_.push_back(Real::literal(term));
  reach_ = polynomial(half_pi, integral_);
}

Complex HemisphereInSquare::to_square(const Local& point) const {
  // With p and q the components along the diagonals, cos²m and cos²n are √((p² + up²)(q² + up²)) ∓ pq. The
  // smaller of the two is taken from their product, which is up².
  const Real up2 = square(point.up), difference = point.east - point.north, sum = point.east + point.north,
             pq = 0.5 * difference * sum;
  const Real larger = sqrt(fma(0.5 * difference, difference, up2) * fma(0.5 * sum, sum, up2)) + abs(pq);
  const Real smaller = select(larger == 0, 0, up2 / larger);
  const Real cos2_m = select(pq > 0, smaller, larger), cos2_n = select(pq > 0, larger, smaller);
  const auto side = [&](const Real& component, const Real& own, const Real& other) {
    return polynomial(atan2(component, sqrt(own * fma(0.5, other, 0.5))), integral_);
  };
  return {side(point.east, cos2_m, cos2_n), side(point.north, cos2_n, cos2_m)};
}

Local HemisphereInSquare::from_square(const Complex& point) const {
  const auto amplitude = [&](const Real& coordinate) {
    const Real target = clamp(coordinate, -reach_, reach_);
    Real angle = target * (half_pi / reach_);
    // The series is monotonic and nearly straight, so this always converges.
    solve_polynomial(integral_, target, angle);
    return sincos(angle);
  };
  const SinCos m = amplitude(point.re), n = amplitude(point.im);
  return {m.sin * sqrt(fma(-0.5 * n.sin, n.sin, 1)), n.sin * sqrt(fma(-0.5 * m.sin, m.sin, 1)),
          abs(m.cos * n.cos)};
}

Mask HemisphereInSquare::is_outside(const Complex& point) const {
  return max(abs(point.re), abs(point.im)) > reach_ + 2 * slack(1e-10);
}

}  // namespace warpsmith::projections
