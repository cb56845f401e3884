// The guarded strategies of the sinusoidal, orthographic and gnomonic inverses.
#include "projections/families/gnom.h"
#include "projections/families/ortho.h"
#include "projections/families/sinu.h"
#include "projections/guarded/guard.h"

namespace warpsmith::projections {
namespace {

using StepPointer = std::shared_ptr<const Step>;

bool is_ellipsoidal_sinu(const Stage& stage) {
  const auto* core = stage.formulas<Sinusoidal>();
  return core && !core->ellipsoid.is_sphere();
}

/// Completes a way from the rectifying latitude to the geodetic one. Off the map, the longitude magnifies the
/// latitude's last bit without limit, so those points are cold.
StepPointer sinu_by(const Stage& stage, const Real& max_latitude,
                    Real (*solve)(const Sinusoidal&, const Real&)) {
  const auto& native = *stage.formulas<Sinusoidal>();
  const auto formula = [&native, max_latitude, solve](const Real& x, const Real& y) -> Attempt {
    const Real phi = solve(native, y * (1 / native.meridian.radius));
    const Real lam = x / native.ellipsoid.parallel_radius(sincos(phi));
    return {lam, phi, (abs(phi) <= max_latitude) & within_half_turn(lam)};
  };
  return with_guard(stage, native.ellipsoid.es <= 0.012 + 1e-15, formula);
}

Real by_newton(const Sinusoidal& native, const Real& mu) {
  Real phi = mu;
  iterate(10, {phi}, [&] {
    const SinCos trig = sincos(phi);
    const Real excess = (phi - mu) + native.meridian.to_rectifying.offset(trig);
    const Real step = excess * native.meridian.radius / native.ellipsoid.meridional_radius(trig.sin);
    phi -= step;
    return abs(step) >= 1e-14;
  });
  return phi;
}

/// Newton's method on δ = φ − μ, which is below 0.005. The sine and cosine of 2φ come from those of 2μ by a
/// rotation, so there is one library call in all. The errors fall as 2e-7, 4e-16, 0.
Real by_recurrence(const Sinusoidal& native, const Real& mu) {
  const auto& terms = native.meridian.to_rectifying.coefficients;
  const SinCos start = sincos(2 * mu);
  SinCos twice = start;
  Real delta = 0, inverse_slope;
  for (int round = 0; round < 3; ++round) {
    if (round > 0) {
      const Real angle = 2 * delta, a2 = square(angle);
      const Real sine = angle * polynomial(a2, {1, -1. / 6, 1. / 120});
      const Real cosine = polynomial(a2, {1, -1. / 2, 1. / 24, -1. / 720});
      twice = {fma(start.sin, cosine, start.cos * sine), fma(start.cos, cosine, -(start.sin * sine))};
    }
    if (round < 2) inverse_slope = 1 / polynomial(twice.cos, {1 - 4 * terms[1], 2 * terms[0], 8 * terms[1]});
    delta = fma(-inverse_slope, delta + sine_series(twice, terms), delta);
  }
  return mu + delta;
}

StepPointer sinu_newton(const Stage& stage) { return sinu_by(stage, half_pi - 1e-10, by_newton); }
StepPointer sinu_recurrence(const Stage& stage) { return sinu_by(stage, 89.9 * degree, by_recurrence); }

bool is_spherical_equatorial_ortho(const Stage& stage) {
  const auto* core = stage.formulas<Orthographic>();
  return core && core->ellipsoid.is_sphere() && core->aspect.kind == Aspect::Kind::equatorial && !core->turn;
}

StepPointer ortho(const Stage& stage) {
  return with_guard(stage, true, [](const Real& x, const Real& y) -> Attempt {
    const Real rho2 = fma(x, x, square(y)), depth = sqrt(fma(-y, y, fma(-x, x, 1)));
    return {atan2(x, depth), asin(y),
            (x != 0) & (y != 0) & (rho2 > 1e-16) & (rho2 <= 0.99) & (abs(y) <= 0.95)};
  });
}

bool is_spherical_low_gnom(const Stage& stage) {
  const auto* core = stage.formulas<Gnomonic>();
  return core && core->aspect.origin.cos >= 0.5 - 1e-15;
}

StepPointer gnom(const Stage& stage) {
  const auto& native = *stage.formulas<Gnomonic>();
  return with_guard(stage, true, [&native](const Real& x, const Real& y) -> Attempt {
    const Real rho2 = fma(x, x, square(y));
    const Global point = native.aspect.to_global({x, y, 1});
    // 1/√(1 + ρ²) − 1, whose series is cut below 1e-19. Leaving the 1 out saves a rounding that asin would
    // magnify.
    const Real shrink =
        rho2 * polynomial(rho2, {-1. / 2, 3. / 8, -5. / 16, 35. / 128, -63. / 256, 231. / 1024, -429. / 2048,
                                 6435. / 32768, -12155. / 65536, 46189. / 262144});
    return {point.longitude(), asin(fma(point.z, shrink, point.z)),
            (x != 0) & (y != 0) & (rho2 > 1e-24) & (rho2 <= 0.02)};
  });
}

}  // namespace

std::vector<Strategy> inverse_strategies() {
  return {
      {.id = "sinu.inverse.convergent_newton",
       .family = "sinu",
       .direction = Direction::inverse,
       .operations = "at most ten Newton steps on the meridian arc, ending below 1e-14",
       .domain = "an ellipsoid",
       .guard = "e^2 <= 0.012, on the map, not at a pole",
       .covers = is_ellipsoidal_sinu,
       .step_for = sinu_newton},
      {.id = "sinu.inverse.meridional_recurrence",
       .family = "sinu",
       .direction = Direction::inverse,
       .operations = "three Newton steps that carry the sine and cosine along by recurrence",
       .domain = "an ellipsoid",
       .guard = "e^2 <= 0.012, on the map, latitude within 89.9 degrees",
       .rank = 1,
       .covers = is_ellipsoidal_sinu,
       .step_for = sinu_recurrence},
      {.id = "ortho.inverse.guarded_reframe",
       .family = "ortho",
       .direction = Direction::inverse,
       .operations = "asin of the northing in place of hypot and atan2",
       .domain = "the equatorial aspect of a sphere",
       .guard = "off the axes, 1e-16 < rho^2 <= 0.99, sine of the latitude within 0.95",
       .covers = is_spherical_equatorial_ortho,
       .step_for = ortho},
      {.id = "gnom.inverse.guarded_rsqrt_reframe",
       .family = "gnom",
       .direction = Direction::inverse,
       .operations = "a series for the reciprocal square root, and asin, in place of hypot and atan2",
       .domain = "a sphere with the origin within 60 degrees of the equator",
       .guard = "off the axes, 1e-24 < rho^2 <= 0.02",
       .example = {"+proj=gnom +lat_0=45 +R=6371000", {-7, 40, 7, 50}, Bounds{15, 20, 30, 70}},
       .covers = is_spherical_low_gnom,
       .step_for = gnom},
  };
}

}  // namespace warpsmith::projections
