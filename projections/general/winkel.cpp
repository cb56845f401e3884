// The general variant of the Winkel tripel projection. Its inverse has no closed form: a least-squares
// polynomial guesses it well enough for two rounds of Newton's method, up to about 80°.

#include "projections/families/wintri.h"
#include "projections/general/variant.h"

namespace warpsmith::projections {
namespace {

/// α / sin α and its derivative, as functions of cos α, which is never negative on the map.
Real arc_over_sine(const Real& cosine) { return acos(cosine) / sqrt(1 - square(cosine)); }
Real arc_over_sine_slope(const Real& cosine) {
  return (cosine * arc_over_sine(cosine) - 1) / (1 - square(cosine));
}

/// The forward formulas, with what their derivatives need.
struct Image {
  Image(const WinkelTripel& map, const Real& lam, const Real& phi)
      : half(fast::sincos(0.5 * lam)), latitude(fast::sincos(phi)) {
    cosine = latitude.cos * half.cos;
    east = latitude.cos * half.sin;
    k = Series::of(arc_over_sine, 0, 1)(cosine);
    x = fma(k, east, map.cos_1 / 2 * lam);
    twice_y = fma(k, latitude.sin, phi);
  }

  SinCos half, latitude;
  Real cosine, east, k, x, twice_y;
};

/// λ/x and φ/y as polynomials of this total degree in x² and y².
constexpr int guess_degree = 8, guess_terms = (guess_degree + 1) * (guess_degree + 2) / 2;
using Guess = std::array<std::array<Real, guess_terms>, 2>;

Guess fit_guess(const WinkelTripel& map) {
  const Untraced untraced;
  // The normal equations, with a column for each of the two results.
  using Row = std::array<long double, guess_terms + 2>;
  std::array<Row, guess_terms> system = {};
  const Quads nodes = chebyshev_nodes(24);
  for (const Quad across : std::span(nodes).first(12)) {
    for (const Quad up : std::span(nodes).first(12)) {
      const Real lam = pi * Real::uniform(across), phi = 84 * degree * Real::uniform(up);
      const Planar image = map.forward(lam, phi);
      Row row;
      long double x_power = 1;
      for (int i = 0, n = 0; i <= guess_degree; ++i, x_power *= square(image.x).value()) {
        long double term = x_power;
        for (int j = 0; i + j <= guess_degree; ++j, term *= square(image.y).value()) row[n++] = term;
      }
      row[guess_terms] = (lam / image.x).value();
      row[guess_terms + 1] = (phi / image.y).value();
      for (int i = 0; i < guess_terms; ++i) {
        for (std::size_t j = 0; j < row.size(); ++j) system[i][j] += row[i] * row[j];
      }
    }
  }
  // The matrix is positive definite, so elimination needs no pivoting.
  for (int pivot = 0; pivot < guess_terms; ++pivot) {
    for (int i = 0; i < guess_terms; ++i) {
      const long double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
      for (std::size_t j = pivot; j < system[i].size(); ++j) system[i][j] -= factor * system[pivot][j];
    }
  }
  Guess guess;
  for (int i = 0; i < guess_terms; ++i) {
    for (const int result : {0, 1})
      guess[result][i] = Real::uniform(system[i][guess_terms + result] / system[i][i]);
  }
  return guess;
}

Real evaluate_guess(std::span<const Real> terms, const Real& x, const Real& y) {
  std::array<Real, guess_degree + 1> rows;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = polynomial(square(y), terms.first(rows.size() - i));
    terms = terms.subspan(rows.size() - i);
  }
  return polynomial(square(x), rows);
}

Projected winkel_forward(const WinkelTripel& map, HotPath& /*path*/, const Angle& lam, const Angle& phi) {
  const Image image(map, lam.radians(), phi.radians());
  return {{image.x}, {image.twice_y, 0.5}};
}

Located winkel_inverse(const WinkelTripel& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Guess guess = fit_guess(map);
  const Real easting = x.get(), northing = y.get();
  Real lam = easting * evaluate_guess(guess[0], easting, northing);
  Real phi = northing * evaluate_guess(guess[1], easting, northing);
  path.require(!iterate(4, {lam, phi}, [&] {
    const Image at(map, lam, phi);
    const Real slope = Series::of(arc_over_sine_slope, 0, 1, 1e-9)(at.cosine);
    // The derivatives of k, and then of (x, 2y).
    const Real k_lam = -0.5 * slope * at.east, k_phi = -slope * at.latitude.sin * at.half.cos;
    const Real x_lam = fma(k_lam, at.east, fma(at.k, at.cosine, map.cos_1) / 2);
    const Real x_phi = fma(k_phi, at.east, -at.k * at.latitude.sin * at.half.sin);
    const Real y_lam = k_lam * at.latitude.sin,
               y_phi = fma(k_phi, at.latitude.sin, fma(at.k, at.latitude.cos, 1));
    const Real dx = fma(x.value, x.scale, -at.x), dy = fma(y.value, 2 * y.scale, -at.twice_y);
    const Real reciprocal = 1 / fma(x_lam, y_phi, -x_phi * y_lam);
    const Real lam_step = reciprocal * fma(dx, y_phi, -dy * x_phi),
               phi_step = reciprocal * fma(dy, x_lam, -dx * y_lam);
    lam += lam_step;
    phi += phi_step;
    return abs(lam_step) + abs(phi_step) > 1.5e-8;
  }));
  path.require(abs(phi) < half_pi - 1e-7);
  return {lam, phi};
}

}  // namespace

std::vector<GeneralVariant> winkel_variants() {
  return {general_variant<WinkelTripel, winkel_forward, winkel_inverse>()};
}

}  // namespace warpsmith::projections
