// Winkel tripel, on a sphere: the mean of the Aitoff and equirectangular projections (Snyder and Voxland
// 1989).
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include <cmath>

#include "projections/families/shared/numerical_inverse.h"
#include "projections/math/least_squares.h"

namespace warpsmith::projections {

class WinkelTripel : public FastProjection {
 public:
  explicit WinkelTripel(Definition& definition)
      : cos_1(cos(definition.parameters.latitude("lat_1", acos(1 / half_pi)))) {
    definition.use_sphere();
    definition.parameters.require(cos_1 > 1e-10, "lat_1", "must not be a pole");
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos half = sincos(0.5 * lam), latitude = sincos(phi);
    const Real east = latitude.cos * half.sin, sine = hypot(east, latitude.sin);
    const Real k = select(sine == 0, 1, atan2(sine, latitude.cos * half.cos) / sine);
    return {fma(k, east, cos_1 / 2 * lam), 0.5 * fma(k, latitude.sin, phi)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real phi = clamp(y, -half_pi, half_pi);
    return invert_numerically(*this, x, y,
                              {clamp(2 * x / (cos_1 + 1 - square(phi / half_pi)), -pi, pi), phi});
  }

  /// With cos α = cos φ·cos(λ/2), Aitoff's factor α / sin α is a series in cos α, in place of a root, an arc
  /// tangent and a division.
  Projected fast_forward(HotPath& /*path*/, const Angle& lam, const Angle& phi) const override {
    const Image image(*this, lam.radians(), phi.radians(), series_tolerance);
    return {{image.x}, {image.twice_y, 0.5}};
  }

  /// A least-squares polynomial guesses the point to about 0.01. A round of Chebyshev's method cubes the
  /// error, so one in single precision and one in double are enough.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const auto guess = fit_guess();
    const Real easting = x.get(), twice_northing = y.times(2);
    Real lam, phi;
    {
      const UseFormat format(Format::fp32);
      lam = easting * evaluate_guess(guess[0], easting, twice_northing);
      phi = twice_northing * evaluate_guess(guess[1], easting, twice_northing);
      const Geodetic step = step_towards({easting, 1}, {twice_northing, 0.5}, lam, phi, 2e-7);
      lam += step.lam, phi += step.phi;
    }
    const auto improve = [&] {
      const Geodetic step = step_towards(x, y, lam, phi, series_tolerance);
      lam += step.lam, phi += step.phi;
      return !(abs(step.lam) + abs(step.phi) < 3e-6);
    };
    Mask unsettled = improve();
    when_rarely(unsettled, {lam, phi, unsettled}, [&] { unsettled = improve(); });
    path.require(!unsettled);
    path.require(abs(phi) < half_pi - 1e-7);
    return {lam, phi};
  }

  Real cos_1;  ///< Of the equirectangular half's standard parallel.

 private:
  /// α / sin α and its two derivatives, as functions of cos α, which is never negative on the map.
  static Real arc_over_sine(const Real& cosine) { return acos(cosine) / sqrt(1 - square(cosine)); }
  static Real its_slope(const Real& cosine) {
    return (cosine * arc_over_sine(cosine) - 1) / (1 - square(cosine));
  }
  static Real its_bend(const Real& cosine) {
    return (arc_over_sine(cosine) + 3 * cosine * its_slope(cosine)) / (1 - square(cosine));
  }

  /// For an angle within ±π/2.
  static SinCos sincos_within(const Real& angle, double tolerance) {
    return {Series::excess([](const Real& x) { return sin(x); }, half_pi, tolerance).odd(angle),
            Series::even([](const Real& x) { return cos(x); }, half_pi, tolerance)(angle)};
  }

  /// The forward formulas, with what their derivatives need.
  struct Image {
    Image(const WinkelTripel& map, const Real& lam, const Real& phi, double tolerance)
        : half(sincos_within(0.5 * lam, tolerance)), latitude(sincos_within(phi, tolerance)) {
      cosine = latitude.cos * half.cos;
      east = latitude.cos * half.sin;
      k = Series::of(arc_over_sine, 0, 1, tolerance)(cosine);
      x = fma(k, east, map.cos_1 / 2 * lam);
      twice_y = fma(k, latitude.sin, phi);
    }

    SinCos half, latitude;
    Real cosine, east, k, x, twice_y;
  };

  /// Newton's step towards the point whose image is (x, y), less what the map's curvature adds to it. What is
  /// left of the error is its cube, so each derivative may be coarser by the tolerance's cube root.
  Geodetic step_towards(const Scaled& x, const Scaled& y, const Real& lam, const Real& phi,
                        double tolerance) const {
    const Image at(*this, lam, phi, tolerance);
    const Real slope = Series::of(its_slope, 0, 1, std::cbrt(tolerance * tolerance))(at.cosine);
    const Real bend = Series::of(its_bend, 0, 1, std::cbrt(tolerance))(at.cosine);
    const Real &sin_phi = at.latitude.sin, sin_cos = sin_phi * at.half.cos, sin_sin = sin_phi * at.half.sin;
    // The derivatives of x and 2y by φ and by a = λ/2. Those of k come with the opposite sign.
    const Real k_a = slope * at.east, k_phi = slope * sin_cos;
    const Real x_a = fma(-k_a, at.east, fma(at.k, at.cosine, cos_1)),
               x_phi = fma(-k_phi, at.east, -at.k * sin_sin);
    const Real y_a = -k_a * sin_phi, y_phi = fma(-k_phi, sin_phi, fma(at.k, at.latitude.cos, 1));
    const Real reciprocal = 1 / fma(x_a, y_phi, -x_phi * y_a);
    const auto solve = [&](const Real& dx, const Real& dy) {
      return std::array{reciprocal * fma(dx, y_phi, -dy * x_phi), reciprocal * fma(dy, x_a, -dx * y_a)};
    };
    const Real dx = fma(x.value, x.scale, -at.x), dy = fma(y.value, 2 * y.scale, -at.twice_y);
    const auto [a, b] = solve(dx, dy);

    // Along that step, the first derivatives of east, cos α and k, and half of the second ones.
    const Real across = a * b, half_b2 = 0.5 * b * b, half_length2 = fma(0.5 * a, a, half_b2);
    const Real east_1 = fma(at.cosine, a, -sin_sin * b),
               east_2 = -fma(at.east, half_length2, sin_cos * across);
    const Real cosine_1 = -fma(at.east, a, sin_cos * b),
               cosine_2 = fma(sin_sin, across, -at.cosine * half_length2);
    const Real k_1 = slope * cosine_1, k_2 = fma(0.5 * bend * cosine_1, cosine_1, slope * cosine_2);
    const auto [half_lam_step, phi_step] =
        solve(fma(-k_2, at.east, fma(-k_1, east_1, fma(-at.k, east_2, dx))),
              fma(fma(at.k, half_b2, -k_2), sin_phi, fma(-k_1 * b, at.latitude.cos, dy)));
    return {2 * half_lam_step, phi_step};
  }

  /// λ/x and φ/2y are guessed by polynomials of this total degree in x² and (2y)².
  static constexpr int guess_degree = 5;

  /// Their coefficients, from a lattice over one quadrant of the map.
  std::array<std::vector<Real>, 2> fit_guess() const {
    const Untraced untraced;
    std::vector<std::vector<double>> rows;
    std::array<std::vector<double>, 2> ratios;
    const Quads nodes = chebyshev_nodes(24);
    for (const Quad across : std::span(nodes).first(12)) {
      for (const Quad up : std::span(nodes).first(12)) {
        const Real lam = pi * Real::uniform(across), phi = half_pi * Real::uniform(up);
        const Planar image = forward(lam, phi);
        const double x = image.x.value(), twice_y = 2 * image.y.value();
        std::vector<double>& row = rows.emplace_back();
        double x_power = 1;
        for (int i = 0; i <= guess_degree; ++i, x_power *= x * x) {
          double term = x_power;
          for (int j = 0; i + j <= guess_degree; ++j, term *= twice_y * twice_y) row.push_back(term);
        }
        ratios[0].push_back(lam.value() / x);
        ratios[1].push_back(phi.value() / twice_y);
      }
    }
    return {as_uniforms(least_squares(rows, ratios[0])), as_uniforms(least_squares(rows, ratios[1]))};
  }

  static Real evaluate_guess(std::span<const Real> terms, const Real& x, const Real& y) {
    std::array<Real, guess_degree + 1> rows;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = polynomial(square(y), terms.first(rows.size() - i));
      terms = terms.subspan(rows.size() - i);
    }
    return polynomial(square(x), rows);
  }
};

inline Family wintri_family() {
  return {.name = "wintri",
          .title = "Winkel tripel",
          .parameters = "lat_1",
          .make = make_core<WinkelTripel>,
          .fast_path = {.forward = any_point,
                        .inverse = "on the map, where three rounds of Chebyshev's method converge"},
          .example = {"+proj=wintri +lat_1=50.467 +ellps=WGS84", most_of_world},
          .setups = {{""}, {"+lat_1=40"}}};
}

}  // namespace warpsmith::projections
