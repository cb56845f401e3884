#include "projections/math/geodesic.h"

#include "emit/math/own_math.h"
#include "projections/math/numerics.h"
#include "projections/math/wrap.h"

namespace warpsmith::projections {
namespace {

/// Stands in for zero where a direction must survive. Its square does not underflow.
constexpr double tiny = 1e-100;

SinCos sum(const SinCos& a, const SinCos& b) {
  return {fma(a.sin, b.cos, a.cos * b.sin), fma(a.cos, b.cos, -(a.sin * b.sin))};
}

SinCos difference(const SinCos& a, const SinCos& b) { return sum(a, {-b.sin, b.cos}); }

SinCos choose(const Mask& condition, const SinCos& yes, const SinCos& no) {
  return {select(condition, yes.sin, no.sin), select(condition, yes.cos, no.cos)};
}

/// The integrands' Chebyshev coefficients fall as powers of the third flattening. Every ellipsoid of the
/// Earth takes five terms, and so does a sphere, so that they share their kernels.
int terms_for(const Real& f) {
  const Real n = abs(f / (2 - f));
  int terms = 5;
  while (terms < 24 && pow(n, terms + 1) > 5e-17) ++terms;
  return terms;
}

/// asinh(√x)/√x, continued to x ≤ 0.
Real asinh_ratio(const Real& x) {
  if (x == 0) return 1;
  const Real root = sqrt(abs(x));
  return (x > 0 ? asinh(root) : asin(root)) / root;
}

/// Karney's t(x).
Real area_potential(const Real& x) { return x + sqrt(1 + x) * asinh_ratio(x); }

}  // namespace

/// Two points, of which the second lies between 0 and π to the east of the first.
class Geodesics::InverseProblem {
 public:
  InverseProblem(const Geodesics& geodesics, const Parallel& first, const Parallel& second,
                 const SinCos& half_lam)
      : on_(geodesics), first_(first), second_(second), half_lam_(half_lam) {}

  Path solve() const {
    // The lag is about f·sin α₀·σ, and σ / sin σ is about a quadratic in h = cos(σ/2), divided by h.
    const SinCos &from = first_.beta, &to = second_.beta;
    const SinCos lam = doubled(half_lam_);
    const Real cosines = from.cos * to.cos;
    const Real h = sqrt(max(fma(cosines, lam.cos, fma(from.sin, to.sin, 1)) / 2, tiny));
    Real lag = on_.f_ * cosines * lam.sin * polynomial(h, {1.57, -0.87, 0.3}) / h;
    // The geodesics from a point cross each other within f·π·cos²β of its antipode.
    const Mask awkward = (h < fma(pi * abs(on_.f_), square(from.cos), 1e-7)) | (cosines <= tiny * tiny);

    Real slope = 1;
    const Mask unsettled = iterate(8, {lag, slope}, [&] {
      const Arc arc = great_circle(half_omega(lag));
      // dλ/dω is the reduced length over its value on the sphere. On a short arc the bend is only rounding.
      slope = (1 - on_.f_) * fma(arc.from.rise, on_.bend(arc) / max(arc.span.sin, 1e-8), arc.from_stretch);
      const Real step = (on_.longitude_lag(arc) - lag) / slope;
      lag += step;
      return (abs(step) > fma(sqrt(epsilon()), arc.span.sin, epsilon() * abs(on_.f_))) & !awkward;
    });
    const SinCos half = half_omega(lag);
    Path path = {great_circle(half), 0};
    const Mask astray = unsettled | (min(half.sin, half.cos) < 0) | (abs(lag) > half_pi) |
                        (abs(slope - 2) > 1.75) | (is_nan(lag) & !is_nan(h));
    when_rarely(awkward | astray,
                {path.clairaut, path.from.rise, path.to.rise, path.span.sin, path.span.cos, path.length},
                [&] { path = {by_azimuth(), 0}; });
    path.excess = excess(path, half, !(awkward | astray));
    return path;
  }

 private:
  SinCos half_omega(const Real& lag) const { return sum(half_lam_, fast::sincos_quarter(lag / 2)); }

  Arc arc_of(const Real& clairaut, const Real& first_rise, const Real& second_rise,
             const SinCos& span) const {
    return {clairaut,
            {first_.beta.sin, first_rise},
            {second_.beta.sin, second_rise},
            first_.stretch,
            second_.stretch,
            span,
            fast::atan2(span.sin, span.cos)};
  }

  /// The great circle between the two latitudes across a longitude ω. Its northward components are written
  /// so that they cancel neither for close points nor for nearly opposite ones.
  Arc great_circle(const SinCos& half) const {
    const SinCos &from = first_.beta, &to = second_.beta;
    const Real side = select(half.sin < half.cos, 1, -1), versine = 2 * square(min(half.sin, half.cos));
    const Real p = from.cos * to.sin, q = side * (from.sin * to.cos);
    // From a point to itself the path heads for the equator, as GeographicLib's does.
    const Real gap = (p - q) - copysign(tiny, from.sin);
    const Real east = 2 * half.sin * half.cos * to.cos, north = fma(versine, q, gap);
    const Real sine = hypot(east, north), per_sine = 1 / sine;
    return arc_of(from.cos * (east * per_sine), from.cos * (north * per_sine),
                  to.cos * (side * fma(-versine, p, gap) * per_sine),
                  {sine, fma(side * (from.cos * to.cos), 1 - versine, from.sin * to.sin)});
  }

  /// The excess of the spherical trapezium under the arc, where that formula is well conditioned, and the
  /// difference of the azimuths elsewhere.
  Real excess(const Arc& arc, const SinCos& half, const Mask& half_is_known) const {
    const SinCos &from = first_.beta, &to = second_.beta;
    const Mask short_arc = half_is_known & (half.cos > 0.4) & (abs(to.sin - from.sin) < 1.75);
    const SinCos halved = {half.sin * fma(from.sin, 1 + to.cos, to.sin * (1 + from.cos)),
                           half.cos * fma(from.sin, to.sin, (1 + from.cos) * (1 + to.cos))};
    SinCos turn = difference(arc.arrival(), arc.departure());
    // Over a pole the turn is ±π, and the sine cannot tell which.
    turn.sin =
        select(turn.cos < 0, copysign(turn.sin, arc.from.rise * to.cos - arc.to.rise * from.cos), turn.sin);
    const SinCos angle = choose(short_arc, halved, turn);
    return select(short_arc, 2, 1) * fast::atan2(angle.sin, angle.cos);
  }

  /// Solves the problem in Karney's canonical position, where the first point is in the south and at least as
  /// far from the equator as the second.
  Arc by_azimuth() const {
    const SinCos &from = first_.beta, &to = second_.beta;
    const Mask swapped = abs(to.sin) * from.cos > abs(from.sin) * to.cos;
    const Real mirror = -copysign(1, select(swapped, to.sin, from.sin));
    const auto canonical = [&](const Parallel& if_swapped, const Parallel& otherwise) {
      const SinCos beta = choose(swapped, if_swapped.beta, otherwise.beta);
      return Parallel{{mirror * beta.sin, beta.cos}, select(swapped, if_swapped.stretch, otherwise.stretch)};
    };
    const Arc arc =
        InverseProblem(on_, canonical(second_, first_), canonical(first_, second_), half_lam_).search();
    return arc_of(arc.clairaut, mirror * select(swapped, -arc.to.rise, arc.from.rise),
                  mirror * select(swapped, -arc.from.rise, arc.to.rise), arc.span);
  }

  /// Follows the geodesic of a given azimuth until it first reaches the second latitude going north.
  Arc follow(const SinCos& azimuth) const {
    const SinCos &from = first_.beta, &to = second_.beta;
    // cos²β₂ − cos²β₁, which only rounding can make negative.
    const Real gap = select(from.cos < -from.sin, (to.cos - from.cos) * (to.cos + from.cos),
                            (from.sin - to.sin) * (from.sin + to.sin));
    const Real start = select(azimuth.cos == 0, -tiny, azimuth.cos) * from.cos;
    // At a pole the arrival is along the meridian, so its northward part must outweigh `tiny`.
    const Real end = max(sqrt(fma(start, start, max(gap, 0))), select(to.cos <= tiny, 1e-50, tiny));
    const SinCos span = difference({to.sin, end}, {from.sin, start});
    const Real per_peak = 1 / fma(start, start, square(from.sin));
    return arc_of(azimuth.sin * from.cos, start, end, {abs(span.sin) * per_peak, span.cos * per_peak});
  }

  /// Near the antipode the geodesics are straight lines, tangent to an astroid. The one through the second
  /// point has x²/(r + μ)² + y²/μ² = 1, where μ is the distance that it still has to go on the sphere.
  SinCos astroid_guess(const Real& shortfall) const {
    const SinCos &from = first_.beta, &to = second_.beta;
    const Real x = shortfall * from.cos, y = max(-sum(from, to).sin, 1e-40),
               r = on_.f_ * pi * square(from.cos);
    Real mu = max(y, x - r);
    iterate(12, {mu}, [&] {
      const Real across = square(x / (r + mu)), along = square(y / mu);
      const Real step = (across + along - 1) / (2 * (across / (r + mu) + along / mu));
      mu += step;
      return step > 1e-3 * mu;
    });
    const Real rest = shortfall * mu / (r + mu);
    return normalized(max(to.cos * rest, tiny), -fma(from.sin * to.cos, square(rest) / 2, y));
  }

  /// In canonical position the longitude reached grows with the azimuth, so Newton's method can fall back on
  /// bisection: when a step leaves the bracket, and for good if it has not converged in its usual time.
  Arc search() const {
    const SinCos lam = doubled(half_lam_);
    const Real shortfall = 2 * fast::atan2_right(half_lam_.cos, half_lam_.sin);
    const Mask oblate = on_.f_ >= 0;
    const Mask meridian = (first_.beta.cos <= tiny) | ((lam.sin == 0) & (oblate | (lam.cos > 0)));
    const Mask equator = (first_.beta.sin > -1e-19) & (shortfall >= on_.f_ * pi) & !meridian;

    SinCos azimuth = choose(meridian, lam, oblate ? astroid_guess(shortfall) : SinCos{1, -tiny});
    SinCos low = {tiny, 1}, high = {tiny, -1};
    Real rounds = 0;
    iterate(160, {azimuth.sin, azimuth.cos, low.sin, low.cos, high.sin, high.cos, rounds}, [&] {
      rounds += 1;
      const Arc arc = follow(azimuth);
      const SinCos omega = {
          arc.clairaut * arc.span.sin * arc.peak(),
          fma(square(arc.clairaut), arc.from.sine * arc.to.sine, arc.from.rise * arc.to.rise)};
      const SinCos miss = difference(omega, lam);
      const Real error = fast::atan2(miss.sin, miss.cos) - on_.longitude_lag(arc);
      high = choose(error > 0, azimuth, high);
      low = choose(error > 0, low, azimuth);

      const Real step = -error * arc.to.rise * (on_.b_ / (1 - on_.f_)) / on_.reduced_length(arc);
      const SinCos newton = sum(azimuth, normalized(step, 1));
      const Mask bracketed = (difference(newton, low).sin > 0) & (difference(high, newton).sin > 0);
      const Mask last_step = (abs(error) <= 16 * epsilon()) & (abs(step) < 1e-9 * abs(azimuth.cos));
      const Mask open = !(meridian | equator), again = open & !last_step & (abs(error) > epsilon());
      const SinCos middle =
          choose(low.cos - high.cos >= 2, {1, -tiny}, normalized(low.sin + high.sin, low.cos + high.cos));
      const Mask by_newton = open & (newton.sin > 0) & (last_step | (again & bracketed & (rounds <= 24)));
      azimuth = choose(by_newton, newton, choose(again, middle, azimuth));
      return again;
    });

    Arc arc = follow(azimuth);
    when(equator, {arc.clairaut, arc.from.rise, arc.to.rise, arc.span.sin, arc.span.cos}, [&] {
      const SinCos rest = sincos((shortfall - on_.f_ * pi) / (1 - on_.f_));
      arc.clairaut = 1, arc.from.rise = 0, arc.to.rise = 0, arc.span = {abs(rest.sin), -rest.cos};
    });
    return arc;
  }

  const Geodesics& on_;
  const Parallel first_, second_;
  const SinCos half_lam_;
};

Real Geodesics::Arc::peak() const { return fma(from.rise, from.rise, square(from.sine)); }

Geodesics::Geodesics(const Real& a, const Real& f)
    : f_(Real::uniform(f.quad())),
      b_(a * (1 - f_)),
      second_es_(f_ * (2 - f_) / square(1 - f_)),
      authalic_radius2_(square(a) * (1 + (1 - f_) * asinh_ratio(second_es_)) / 2),
      extra_length_(2, terms_for(f), [&](const Real& sin2) { return second_es_ / (1 + stretch(sin2)); }),
      spread_(2, terms_for(f), [&](const Real& sin2) { return second_es_ / stretch(sin2); }),
      extra_lag_(2, terms_for(f) - 1,
                 [&](const Real& sin2) {
                   return -(1 - f) * second_es_ / ((1 + stretch(sin2)) * (1 + (1 - f) * stretch(sin2)));
                 }),
      extra_area_(1, terms_for(f) + 1, [&](const Real& sin2) {
        return square(b_) * (area_potential(second_es_ * sin2) - area_potential(second_es_)) /
               (2 * (1 - sin2));
      }) {}

Geodesics::Parallel Geodesics::parallel(const SinCos& phi) const {
  const UseFormat format(Format::fp64);
  const Real sine = (1 - f_) * phi.sin, per_length = 1 / hypot(sine, phi.cos);
  return {{sine * per_length, max(phi.cos * per_length, tiny)}, per_length};
}

Geodesics::Path Geodesics::between(const Parallel& first, const Parallel& second,
                                   const SinCos& half_lam) const {
  const UseFormat format(Format::fp64);
  Path path = InverseProblem(*this, first, second, {abs(half_lam.sin), half_lam.cos}).solve();
  const Real eastward = copysign(1, half_lam.sin);
  path.clairaut *= eastward;
  path.excess *= eastward;
  return path;
}

Geodesics::Path Geodesics::between(const Parallel& first, const Real& lam, const Real& phi) const {
  const UseFormat format(Format::fp64);
  const Real wrapped = wrap_longitude(lam);
  const SinCos half = sincos(wrapped / 2);
  return between(first, parallel(sincos_of_latitude(phi)),
                 {half.sin, select(abs(wrapped) >= pi, 0, half.cos)});
}

Real Geodesics::distance(const Arc& arc) const {
  const UseFormat format(Format::fp64);
  const Real extra = extra_length_.over(arc.from, arc.to, arc.length, arc.peak());
  return select(abs(arc.length) < 1e-40, 0, fma(b_, arc.length, b_ * extra));
}

Real Geodesics::bend(const Arc& arc) const {
  const Real spread = spread_.over(arc.from, arc.to, arc.length, arc.peak());
  return fma(arc.to_stretch - arc.from_stretch, arc.to.sine, -(arc.to.rise * spread)) /
         max(arc.peak(), tiny * tiny);
}

Real Geodesics::reduced_length(const Arc& arc) const {
  const UseFormat format(Format::fp64);
  return b_ * fma(arc.from_stretch, arc.span.sin, arc.from.rise * bend(arc));
}

Real Geodesics::scale(const Arc& arc) const {
  const UseFormat format(Format::fp64);
  return fma(bend(arc), arc.from.sine / arc.from_stretch, arc.span.cos);
}

Real Geodesics::area(const Path& path) const {
  const UseFormat format(Format::fp64);
  return fma(authalic_radius2_, path.excess,
             path.clairaut * extra_area_.over(path.from, path.to, path.length, path.peak()));
}

Real Geodesics::longitude_lag(const Arc& arc) const {
  return f_ * arc.clairaut * (arc.length + extra_lag_.over(arc.from, arc.to, arc.length, arc.peak()));
}

Geodesics::Arc Geodesics::arc_from(const Parallel& start, const SinCos& azimuth, const Real& length) const {
  const SinCos span = sincos(length), from = {start.beta.sin, azimuth.cos * start.beta.cos},
               to = sum(from, span);
  return {azimuth.sin * start.beta.cos,
          {from.sin, from.cos},
          {to.sin, to.cos},
          start.stretch,
          stretch(square(to.sin)),
          span,
          length};
}

Geodesics::Destination Geodesics::destination(const Parallel& start, const SinCos& azimuth,
                                              const Real& length, const Mask& failed) const {
  const Arc arc = arc_from(start, azimuth, length);
  // A path may end exactly on a pole, where these vectors would vanish.
  const Real outward = fma(start.beta.cos, arc.span.cos, -(start.beta.sin * azimuth.cos * arc.span.sin));
  const Real omega = fast::atan2(azimuth.sin * arc.span.sin, outward + tiny * tiny);
  return {omega - longitude_lag(arc),
          fast::atan2_right(arc.to.sine, (1 - f_) * hypot(arc.clairaut, arc.to.rise)),
          {arc.clairaut, arc.to.rise + tiny * tiny},
          failed};
}

Geodesics::Destination Geodesics::at_distance(const Parallel& start, const SinCos& azimuth,
                                              const Real& distance) const {
  const UseFormat format(Format::fp64);
  const Real peak = 1 - square(azimuth.sin * start.beta.cos);
  Real length = distance / fma(b_ * second_es_ / 4, peak, b_);
  const Mask failed = iterate(12, {length}, [&] {
    const Arc arc = arc_from(start, azimuth, length);
    const Real extra = extra_length_.over(arc.from, arc.to, length, arc.peak());
    const Real step = fma(-b_, extra, fma(-b_, length, distance)) / (b_ * arc.to_stretch);
    length += step;
    // The error left by a step is its square times e′²/4 at most.
    return needs_another_step(step * (sqrt(abs(second_es_)) / 2));
  });
  return destination(start, azimuth, length, failed);
}

Geodesics::Destination Geodesics::at_gnomonic_radius(const Parallel& start, const SinCos& azimuth,
                                                     const Real& radius) const {
  const UseFormat format(Format::fp64);
  const Real per_a = (1 - f_) / b_;
  const SinCos wanted = normalized(radius * per_a, 1);
  Real length = atan(radius * per_a);
  // The angle of the vector (scale, reduced length) turns at the rate 1 / (its length)², which never
  // vanishes.
  const Mask failed = iterate(12, {length}, [&] {
    const Arc arc = arc_from(start, azimuth, length);
    const SinCos reached = {reduced_length(arc) * per_a, scale(arc)};
    const Real step =
        difference(wanted, reached).sin * hypot(reached.sin, reached.cos) / ((1 - f_) * arc.to_stretch);
    length += step;
    return needs_another_step(step);
  });
  return destination(start, azimuth, length, failed);
}

}  // namespace warpsmith::projections
