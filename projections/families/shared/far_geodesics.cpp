// A geodesic is a great circle of the auxiliary sphere (Karney 2013). Along the circle's arc σ, let z be the
// sine of the parametric latitude and r = dz/dσ. The peak z² + r² and Clairaut's K = cos β·sin α are
// constant. With w = √(1 + e′²z²), the length on the ellipsoid and the longitude that it lags behind the
// sphere's are
//
//   s = b·∫ w dσ      L = f·K·∫ (2 − f) / (1 + (1 − f)·w) dσ
//
// and each integral is a mean rate times σ, plus a small wave z·r·P(z², peak).
//
// Back from the map, s is given. Divided by its mean rate it is an arc τ, and σ − τ is such a wave in τ too.
// So the waves are fitted as functions of the point that τ reaches, and nothing is solved for.
//
// Onto the map, the longitude on the sphere is λ + L, and L depends on it. Two orders of the expansion in f
// give L to about 1e-7. The geodesic with that lag is computed in full, and ends that much short of the place
// along its parallel. Taylor's series in the longitude covers the rest.
#include "projections/families/shared/far_geodesics.h"

#include "emit/math/whole_functions.h"
#include "projections/families/shared/directions.h"
#include "projections/math/arc_integral.h"
#include "projections/math/least_squares.h"
#include "projections/math/polynomials.h"

namespace warpsmith::projections {
namespace {

/// The cosine of the longest arc onto the map.
constexpr double least_cosine = -0.51;

/// Integrals along a great circle, of functions that vanish on the equator.
struct Integrals {
  explicit Integrals(const Ellipsoid& ellipsoid)
      : b(1 - ellipsoid.f),
        second_es(ellipsoid.es / ellipsoid.one_es),
        length(2, 5 + is_flatter_than_earth(ellipsoid),
               [&](const Real& z2) { return second_es / (1 + w(z2)); }),
        lag(2, 4 + is_flatter_than_earth(ellipsoid),
            [&](const Real& z2) { return -b * second_es / ((1 + w(z2)) * (1 + b * w(z2))); }),
        spread(2, 3 + is_flatter_than_earth(ellipsoid), [&](const Real& z2) { return second_es / w(z2); }) {}

  Real w(const Real& z2) const { return sqrt(1 + second_es * z2); }

  Real b, second_es;
  /// What the integrals of s and L have beyond σ, and Karney's J, which bends the reduced length.
  ArcIntegral length, lag, spread;
};

Real mean_of(const ArcIntegral& integral, const Real& peak) { return integral.over({0, 0}, {0, 0}, 1, peak); }

/// z·r·P(peak, z²), where P is fitted by least squares.
class Wave {
 public:
  explicit Wave(Monomials terms) : terms_(std::move(terms)) {}

  void add_sample(const Real& peak, const Real& z, const Real& r, const Real& value) {
    rows_.push_back(terms_.at(peak.value(), square(z).value(), (z * r).value()));
    values_.push_back(value.value());
  }

  Real add_to(const Real& sum, const Real& peak, const Real& z, const Real& r) const {
    std::vector<Real> coefficients = as_uniforms(least_squares(rows_, values_));
    if (z.is_varying()) return fma(z * r, terms_.sum(peak, square(z), coefficients), sum);
    for (Real& coefficient : coefficients) coefficient *= z;
    return fma(r, terms_.sum(peak, square(z), coefficients), sum);
  }

 private:
  Monomials terms_;
  std::vector<std::vector<double>> rows_;
  std::vector<double> values_;
};

/// What the way back needs at the start of a geodesic, where σ is known, and at its end, where τ is.
struct Waves {
  Waves(const Integrals& integrals, const Ellipsoid& ellipsoid)
      : start_arc({{5, 4, 3, 2, 1}, is_flatter_than_earth(ellipsoid)}),
        start_lag({{4, 3, 2, 1}, is_flatter_than_earth(ellipsoid)}),
        end_arc({{5, 4, 3, 2}, is_flatter_than_earth(ellipsoid)}),
        end_lag(start_lag) {
    const Untraced untraced;
    const Quads nodes = chebyshev_nodes(14);
    for (const Quad highest : std::span(nodes).first(7)) {
      const Real top = Real::uniform(highest), peak = square(top);
      const Real length_rate = 1 + mean_of(integrals.length, peak),
                 lag_rate = 1 + mean_of(integrals.lag, peak);
      for (int i = 0; i < 7; ++i) {
        const Real z = top * Real::uniform(nodes[i]), r = top * Real::uniform(nodes[6 - i]);
        const Real ahead = integrals.length.over({0, 0}, {z, r}, 0, peak) / length_rate,
                   lag = integrals.lag.over({0, 0}, {z, r}, 0, peak);
        start_arc.add_sample(peak, z, r, ahead);
        start_lag.add_sample(peak, z, r, -ellipsoid.f * lag);
        const auto [sine, cosine] = sincos(ahead);
        const Real mean_z = z * cosine + r * sine, mean_r = r * cosine - z * sine;
        end_arc.add_sample(peak, mean_z, mean_r, -sine);
        end_lag.add_sample(peak, mean_z, mean_r, ellipsoid.f * (lag - lag_rate * ahead));
      }
    }
  }

  /// τ − σ, and the opposite of the lag's wave, over K.
  Wave start_arc, start_lag;
  /// sin(σ − τ), and the lag's wave about its mean rate in τ, over K.
  Wave end_arc, end_lag;
};

/// σ / sin σ is 1 + (1 − cos σ) times this function of cos σ.
Real arc_excess(const Real& cosine) { return (acos(cosine) / sqrt(1 - square(cosine)) - 1) / (1 - cosine); }

/// The lag to the second order in f, from the great circle that has none. With k = σ / sin σ and
/// H = K·σ = k·cos β₁·east, it is f·H + f²·(H·dH/dλ − K·∫ z² dσ / 2). Both dk/d(cos σ) and that integral
/// are combinations of (k − 1) / (1 − cos σ) and (k + 1) / (1 + cos σ).
Real guess_lag(const Real& f, const SinCos& start, const Real& z, const Real& east, const Real& ahead) {
  // Floats suffice, but cannot be differentiated.
  const UseFormat format(WholeFunctions::in_force() ? Format::fp64 : Format::fp32);
  const Real across = start.cos * east, along = start.cos * ahead, cosine = fma(start.sin, z, along);
  const Real near = Series::of(arc_excess, least_cosine, 1, 1e-5)(cosine);
  const Real far = Series::of([](const Real& c) { return (2 + (1 - c) * arc_excess(c)) / (1 + c); },
                              least_cosine, 1, 2e-3)(cosine);
  const Real k = fma(1 - cosine, near, 1), rate = fma(0.5 * across, across * (far - near), along * k);
  const Real heights = fma(square(start.sin + z), far, square(start.sin - z) * near);
  return f * across * fma(f, fma(k, rate, -0.125 * heights), k);
}

SinCos parametric(const Ellipsoid& ellipsoid, const SinCos& phi) {
  return normalized((1 - ellipsoid.f) * phi.sin, phi.cos);
}

}  // namespace

Planar equidistant_image(const Ellipsoid& ellipsoid, const SinCos& origin, const SinCos& lam,
                         const SinCos& phi) {
  const Integrals integrals(ellipsoid);
  const SinCos start = parametric(ellipsoid, origin);
  const Real start_w = ellipsoid.normal_radius(origin.sin),
             w = by_series::times_normal_radius(ellipsoid, 1, phi.sin);
  const Real z = by_series::times_normal_radius(ellipsoid, integrals.b * phi.sin, phi.sin),
             parallel = by_series::times_normal_radius(ellipsoid, phi.cos, phi.sin);
  const Real bare_east = parallel * lam.sin, bare_ahead = parallel * lam.cos;

  const Real lag = guess_lag(ellipsoid.f, start, z, bare_east, bare_ahead), lag2 = square(lag);
  const Real sine = fma(lag * lag2, fma(lag2, 1. / 120, -1. / 6), lag),
             versine = lag2 * polynomial(lag2, {0.5, -1. / 24, 1. / 720});
  const Real east = bare_east + fma(bare_ahead, sine, -bare_east * versine),
             ahead = bare_ahead - fma(bare_east, sine, bare_ahead * versine);
  const Real north = fma(start.cos, z, -start.sin * ahead), up = fma(start.sin, z, start.cos * ahead);

  // The integrals are linear in σ and r. From here on those are divided by sin σ, so no root is taken.
  const Real sine2 = fma(east, east, square(north)), per_sine2 = 1 / sine2;
  const Real arc = fma(1 - up, Series::of(arc_excess, least_cosine, 1, 5e-17)(up), 1);
  const Real rise = start.cos * north, across = start.cos * east;
  const ArcIntegral::End from = {start.sin, rise * per_sine2}, to = {z, fma(up, from.rise, -start.sin)};
  const Real peak = fma(rise, from.rise, square(start.sin) + 1e-30);
  const Real length = arc + integrals.length.over(from, to, arc, peak);
  const Real miss = fma(ellipsoid.f * across, arc + integrals.lag.over(from, to, arc, peak), -lag);

  // Along the parallel, the length grows at the rate K, and the azimuth at r over the reduced length. A
  // sphere's second derivatives suffice.
  const Real bend = fma(w - start_w, z, -to.rise * sine2 * integrals.spread.over(from, to, arc, peak));
  const Real swing = to.rise * peak / (integrals.b * fma(from.rise, bend, start_w * peak));
  const Real clairaut = across * per_sine2, half_miss = 0.5 * miss;
  const Real growth =
      miss * fma(half_miss, fma(start.cos * ahead, per_sine2, -up * square(clairaut)), clairaut);
  const Real turn = miss * fma(-half_miss * clairaut, fma(up + up, swing, z), swing);
  const Real radius = integrals.b * length, sideways = (radius + growth) * turn;
  const Real outward = fma(integrals.b, length, fma(-0.5 * turn, sideways, growth));
  return {fma(east, outward, north * sideways), fma(north, outward, -east * sideways),
          !((up > least_cosine) & (abs(miss) < 3e-7))};
}

Located equidistant_place(const Ellipsoid& ellipsoid, const SinCos& origin, HotPath& path, const Scaled& x,
                          const Scaled& y) {
  const Integrals integrals(ellipsoid);
  const Waves waves(integrals, ellipsoid);
  const SinCos start = parametric(ellipsoid, origin);
  // Lengths stay in the unit of the coordinates. What is added gives the origin a direction.
  const Real &unit = x.scale, length2 = fma(x.value, x.value, fma(y.value, y.value, 1e-60)),
             length = sqrt(length2);
  path.require(length2 < square(3 / unit));
  const Real per_length = start.cos / length, clairaut = x.value * per_length, rise = y.value * per_length;
  const Real peak = fma(rise, rise, square(start.sin));

  const Series slowness = Series::of(
      [&](const Real& p) { return unit / (integrals.b * (1 + mean_of(integrals.length, p))) - unit; }, 0, 1,
      1e-16 * unit.value());
  const Series lag_rate =
      Series::of([&](const Real& p) { return ellipsoid.f * (1 + mean_of(integrals.lag, p)); }, 0, 1, 1e-16);
  const Real mean_arc =
      fma(length, unit, waves.start_arc.add_to(length * slowness(peak), peak, start.sin, rise));
  const SinCos mean = fast::sincos(mean_arc);
  const Real z = fma(start.sin, mean.cos, rise * mean.sin), r = fma(rise, mean.cos, -start.sin * mean.sin);
  const Real lag = waves.end_lag.add_to(
      waves.start_lag.add_to(mean_arc * lag_rate(peak), peak, start.sin, rise), peak, z, r);

  const Real sine = waves.end_arc.add_to(0, peak, z, r), cosine = polynomial(square(sine), {1, -0.5, -0.125});
  const SinCos arc = {fma(cosine, mean.sin, sine * mean.cos), fma(cosine, mean.cos, -sine * mean.sin)};
  const Real climb = rise * arc.sin;
  const Global direction = {fma(start.cos, arc.cos, -start.sin / start.cos * climb),
                            clairaut * arc.sin * (1 / start.cos), fma(start.sin, arc.cos, climb)};
  const Located place =
      place_of(path, direction, [&](const Real& beta) { return atan(tan(beta) / integrals.b); });
  return {fma(-clairaut, lag, place.lam), place.phi};
}

}  // namespace warpsmith::projections
