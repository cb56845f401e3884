#include "projections/math/geodesic.h"

#include "projections/math/numerics.h"
#include "projections/math/wrap.h"

namespace warpsmith::projections {
namespace {

/// Stands in for zero where a direction must survive. Its square does not underflow.
constexpr double tiny = 1e-100;

/// The k-th Fourier coefficient is of the order of n^k, so on the Earth eight samples leave 1e-22.
constexpr int samples = 8;
using Samples = std::array<Real, samples>;

Real node(int index) { return pi * (index + 0.5) / samples; }

SinCos sum(const SinCos& a, const SinCos& b) {
  return {fma(a.sin, b.cos, a.cos * b.sin), fma(a.cos, b.cos, -(a.sin * b.sin))};
}

SinCos difference(const SinCos& a, const SinCos& b) { return sum(a, {-b.sin, b.cos}); }

SinCos choose(const Mask& condition, const SinCos& yes, const SinCos& no) {
  return {select(condition, yes.sin, no.sin), select(condition, yes.cos, no.cos)};
}

SinCos parametric_latitude(const Ellipsoid& ellipsoid, const Real& phi) {
  const SinCos geodetic = sincos_of_latitude(phi);
  return normalized((1 - ellipsoid.f) * geodetic.sin, geodetic.cos);
}

/// The weights that integrate an even function of σ with period π over an arc, given its values where 2σ is
/// at the nodes: they integrate its cosine series term by term.
Samples quadrature_weights(const SinCos& start, const SinCos& end, const Real& length) {
  static const auto transform = [] {
    std::array<Samples, samples> table;
    for (int k = 1; k < samples; ++k) {
      for (int j = 0; j < samples; ++j) table[k][j] = cos(k * node(j)) / samples;
    }
    return table;
  }();
  const SinCos start_step = doubled(start), end_step = doubled(end);
  SinCos at_start = start_step, at_end = end_step;
  Samples weights;
  weights.fill(length * (Real(1) / samples));
  for (int k = 1; k < samples; ++k) {
    const Real term = (at_end.sin - at_start.sin) * (Real(1) / k);
    for (int j = 0; j < samples; ++j) weights[j] = fma(term, transform[k][j], weights[j]);
    at_start = sum(at_start, start_step);
    at_end = sum(at_end, end_step);
  }
  return weights;
}

/// A stretch of a great circle on the auxiliary sphere, whose arc σ is counted from the equator.
struct Arc {
  SinCos start, end;
  Real length;
  Real extra_length = 0, spread = 0, lag = 0;  ///< Karney's I1 − σ, J and I3 over it.

  Arc reversed() const { return {end, start, -length, -extra_length, -spread, -lag}; }
};

/// One geodesic, from a parametric latitude and an azimuth.
struct Line {
  Line(const Ellipsoid& ellipsoid, const SinCos& beta, const SinCos& azimuth)
      : f(ellipsoid.f),
        equatorial_azimuth{azimuth.sin * beta.cos, hypot(azimuth.cos, azimuth.sin * beta.sin)},
        start(normalized(beta.sin, select(equatorial_azimuth.cos == 0, 1, azimuth.cos * beta.cos))),
        k2(ellipsoid.es / ellipsoid.one_es * square(equatorial_azimuth.cos)) {}

  Arc arc_to(const SinCos& end, const Real& length) const {
    const Samples weights = quadrature_weights(start, end, length);
    Arc arc = {start, end, length};
    for (int j = 0; j < samples; ++j) {
      const Real excess = k2 * square(sin(node(j) / 2)), root = sqrt(1 + excess);
      arc.extra_length = fma(weights[j], excess / (1 + root), arc.extra_length);
      arc.spread = fma(weights[j], excess / root, arc.spread);
      arc.lag = fma(weights[j], (2 - f) / fma(1 - f, root, 1), arc.lag);
    }
    return arc;
  }

  Arc arc_of_length(const Real& length) const { return arc_to(sum(start, sincos(length)), length); }
  /// ds/dσ in units of b.
  Real stretch(const SinCos& sigma) const { return sqrt(fma(k2, square(sigma.sin), 1)); }
  Real distance(const Arc& arc) const { return (1 - f) * (arc.length + arc.extra_length); }

  Real reduced_length(const Arc& arc) const {
    const SinCos &from = arc.start, &to = arc.end;
    return (1 - f) * (stretch(to) * from.cos * to.sin - stretch(from) * from.sin * to.cos -
                      from.cos * to.cos * arc.spread);
  }

  Real scale(const Arc& arc) const {
    const SinCos &from = arc.start, &to = arc.end;
    const Real bend = (stretch(to) - stretch(from)) * to.sin - to.cos * arc.spread;
    return difference(to, from).cos + bend * from.sin / stretch(from);
  }

  /// The longitude that the arc spans on the sphere, unnormalized, and how much less it spans on the
  /// ellipsoid.
  SinCos spherical_longitude(const Arc& arc) const {
    return difference({equatorial_azimuth.sin * arc.end.sin, arc.end.cos},
                      {equatorial_azimuth.sin * arc.start.sin, arc.start.cos});
  }
  Real longitude_lag(const Arc& arc) const { return f * equatorial_azimuth.sin * arc.lag; }

  Geodesics::Destination destination(const Real& length, const Mask& failed) const {
    const Arc arc = arc_of_length(length);
    const SinCos omega = spherical_longitude(arc);
    const Real cos_beta = hypot(equatorial_azimuth.sin, equatorial_azimuth.cos * arc.end.cos);
    return {wrap_longitude(atan2(omega.sin, omega.cos) - longitude_lag(arc)),
            atan2(equatorial_azimuth.cos * arc.end.sin, (1 - f) * cos_beta), failed};
  }

  Real f;
  SinCos equatorial_azimuth, start;
  Real k2;
};

/// Two points in Karney's canonical position: the first is in the south and at least as far from the equator
/// as the second, which lies between 0 and π to its east.
struct Problem {
  struct Crossing {
    Line line;
    Arc arc;
    SinCos azimuth;  ///< On arrival, unnormalized: times the cosine of the latitude.
  };

  /// Follows the geodesic of a given azimuth until it first reaches the second latitude going north.
  Crossing follow(const SinCos& azimuth) const {
    const Line line(ellipsoid, first, azimuth);
    const Real gap = select(first.cos < -first.sin, (second.cos - first.cos) * (second.cos + first.cos),
                            (first.sin - second.sin) * (first.sin + second.sin));
    const Real northward = max(sqrt(max(square(azimuth.cos * first.cos) + gap, 0)), tiny);
    const SinCos end = normalized(second.sin, northward), span = difference(end, line.start);
    return {line, line.arc_to(end, atan2(abs(span.sin), span.cos)), {line.equatorial_azimuth.sin, northward}};
  }

  /// The azimuth of the great circle on a sphere that fits midway.
  SinCos first_guess() const {
    const Real mean_cosine = (first.cos + second.cos) / 2;
    const Real widened = lam / sqrt(1 - ellipsoid.es * square(mean_cosine));
    const SinCos omega = sincos(select(widened < 3, widened, lam));
    const Real north =
        difference(second, first).sin +
        second.cos * first.sin * select(omega.cos > 0, square(omega.sin) / (1 + omega.cos), 1 - omega.cos);
    return normalized(second.cos * omega.sin, select(north == 0, -tiny, north));
  }

  /// The longitude reached grows with the azimuth, so Newton's method can fall back on bisection.
  SinCos solve(const Mask& settled) const {
    const SinCos wanted = sincos(lam);
    SinCos azimuth = choose((lam == 0) | (lam >= pi), {0, select(lam == 0, 1, -1)}, first_guess());
    SinCos low = {tiny, 1}, high = {tiny, -1};
    iterate(120, {azimuth.sin, azimuth.cos, low.sin, low.cos, high.sin, high.cos}, [&] {
      const auto [line, arc, arrival] = follow(azimuth);
      const SinCos omega = line.spherical_longitude(arc),
                   miss = difference({abs(omega.sin), omega.cos}, wanted);
      const Real error = atan2(miss.sin, miss.cos) - line.longitude_lag(arc);
      high = choose(error > 0, azimuth, high);
      low = choose(error > 0, low, azimuth);

      const Real step = -error * arrival.cos / line.reduced_length(arc);
      const SinCos newton = sum(azimuth, normalized(step, 1));
      const Mask bracketed =
          (difference(newton, low).sin >= 0) & (difference(high, newton).sin >= 0) & (newton.sin > 0);
      const Mask again = (abs(error) > 64 * epsilon()) & !settled;
      const SinCos middle =
          choose(low.cos - high.cos >= 2, {1, -tiny}, normalized(low.sin + high.sin, low.cos + high.cos));
      azimuth = choose(bracketed & !settled, newton, choose(again, middle, azimuth));
      return again;
    });
    return azimuth;
  }

  const Ellipsoid& ellipsoid;
  SinCos first, second;
  Real lam;
};

}  // namespace

Geodesics::Geodesics(const Ellipsoid& ellipsoid, const Real& lat_0)
    : ellipsoid_(ellipsoid), origin_(parametric_latitude(ellipsoid, lat_0)) {}

Geodesics::Path Geodesics::path_to(const Real& lam, const Real& phi) const {
  const UseFormat format(Format::fp64);
  const Real wrapped = wrap_longitude(lam), b = 1 - ellipsoid_.f;
  const SinCos target = parametric_latitude(ellipsoid_, phi);
  const Mask swapped = abs(target.sin) * origin_.cos > abs(origin_.sin) * target.cos;
  const SinCos first = choose(swapped, target, origin_), second = choose(swapped, origin_, target);
  const Real mirror = select(first.sin < 0, 1, -1);
  const Problem problem = {
      ellipsoid_, {mirror * first.sin, first.cos}, {mirror * second.sin, second.cos}, min(abs(wrapped), pi)};

  const Mask along_equator = (first.sin == 0) & (problem.lam <= b * pi);
  const SinCos departure = problem.solve(along_equator | (problem.lam == 0) | (problem.lam >= pi));
  const auto [line, arc, arrival] = problem.follow(departure);
  const SinCos azimuth = choose(swapped, normalized(arrival.sin, -arrival.cos), departure);
  Path path = {{copysign(azimuth.sin, wrapped), mirror * azimuth.cos},
               line.distance(arc),
               line.reduced_length(arc),
               select(swapped, line.scale(arc.reversed()), line.scale(arc))};
  when(along_equator, {path.azimuth.sin, path.azimuth.cos, path.distance, path.reduced_length, path.scale},
       [&] {
         const SinCos sigma = sincos(problem.lam / b);
         path = {{copysign(1, wrapped), 0}, problem.lam, b * sigma.sin, sigma.cos};
       });
  return path;
}

Geodesics::Destination Geodesics::at_distance(const SinCos& azimuth, const Real& distance) const {
  const UseFormat format(Format::fp64);
  const Line line(ellipsoid_, origin_, azimuth);
  const Real b = 1 - ellipsoid_.f;
  Real length = distance / (b * (1 + line.k2 / 4));
  const Mask failed = iterate(12, {length}, [&] {
    const Arc arc = line.arc_of_length(length);
    const Real step = (distance - line.distance(arc)) / (b * line.stretch(arc.end));
    length += step;
    return needs_another_step(step);
  });
  return line.destination(length, failed);
}

Geodesics::Destination Geodesics::at_gnomonic_radius(const SinCos& azimuth, const Real& radius) const {
  const UseFormat format(Format::fp64);
  const Line line(ellipsoid_, origin_, azimuth);
  const SinCos wanted = normalized(radius, 1);
  Real length = atan(radius);
  // The angle of the vector (scale, reduced length) turns at the rate 1 / (its length)², which never
  // vanishes.
  const Mask failed = iterate(12, {length}, [&] {
    const Arc arc = line.arc_of_length(length);
    const SinCos reached = {line.reduced_length(arc), line.scale(arc)};
    const Real step = difference(wanted, reached).sin * hypot(reached.sin, reached.cos) /
                      ((1 - ellipsoid_.f) * line.stretch(arc.end));
    length += step;
    return needs_another_step(step);
  });
  return line.destination(length, failed);
}

}  // namespace warpsmith::projections
