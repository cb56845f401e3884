// Winkel tripel, on a sphere: the mean of the Aitoff and equirectangular projections (Snyder and Voxland
// 1989).
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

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
    const Image image(*this, lam.radians(), phi.radians());
    return {{image.x}, {image.twice_y, 0.5}};
  }

  /// A least-squares polynomial guesses the point well enough for two rounds of Newton's method, up to about
  /// 80°.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const auto guess = fit_guess();
    const Real easting = x.get(), northing = y.get();
    Real lam = easting * evaluate_guess(guess[0], easting, northing);
    Real phi = northing * evaluate_guess(guess[1], easting, northing);
    path.require(!iterate(4, {lam, phi}, [&] {
      const Image at(*this, lam, phi);
      const Real slope = Series::of(arc_over_sine_slope, 0, 1, 1e-9)(at.cosine);
      // The derivatives of k, and then of (x, 2y).
      const Real k_lam = -0.5 * slope * at.east, k_phi = -slope * at.latitude.sin * at.half.cos;
      const Real x_lam = fma(k_lam, at.east, fma(at.k, at.cosine, cos_1) / 2);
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

  Real cos_1;  ///< Of the equirectangular half's standard parallel.

 private:
  /// α / sin α and its derivative, as functions of cos α, which is never negative on the map.
  static Real arc_over_sine(const Real& cosine) { return acos(cosine) / sqrt(1 - square(cosine)); }
  static Real arc_over_sine_slope(const Real& cosine) {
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

  /// λ/x and φ/y are guessed by polynomials of this total degree in x² and y².
  static constexpr int guess_degree = 8;

  /// Their coefficients, from a lattice over one quadrant of the map.
  std::array<std::vector<Real>, 2> fit_guess() const {
    const Untraced untraced;
    std::vector<std::vector<double>> rows;
    std::array<std::vector<double>, 2> ratios;
    const Quads nodes = chebyshev_nodes(24);
    for (const Quad across : std::span(nodes).first(12)) {
      for (const Quad up : std::span(nodes).first(12)) {
        const Real lam = pi * Real::uniform(across), phi = 84 * degree * Real::uniform(up);
        const Planar image = forward(lam, phi);
        std::vector<double>& row = rows.emplace_back();
        double x_power = 1;
        for (int i = 0; i <= guess_degree; ++i, x_power *= square(image.x).value()) {
          double term = x_power;
          for (int j = 0; i + j <= guess_degree; ++j, term *= square(image.y).value()) row.push_back(term);
        }
        ratios[0].push_back((lam / image.x).value());
        ratios[1].push_back((phi / image.y).value());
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
          .fast_path = {.forward = any_point, .inverse = "where four rounds of Newton's method converge"},
          .example = {"+proj=wintri +lat_1=50.467 +ellps=WGS84", most_of_world},
          .setups = {{""}, {"+lat_1=40"}}};
}

}  // namespace warpsmith::projections
