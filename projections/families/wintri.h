// Winkel tripel, on a sphere: the mean of the Aitoff and equirectangular projections (Snyder and Voxland
// 1989).
//
// For the way back, take the equirectangular half away: u = x − λ·cos φ₁ / 2 and v = 2y − φ. That leaves the
// azimuthal equidistant image of (λ/2, φ), whose radius is α. With t = tan(λ/4) and τ = tan(φ/2), the
// stereographic image of the same place is (t + iτ) / (1 − itτ), and the two differ by the factor
// M = α·cot(α/2). So
//
//   u + (vτ − M)·t = 0      v − (ut + M)·τ = 0
//
// which are regular on the whole map, and in which M is a short series in u² + v².
//
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include <numeric>

#include "projections/families/shared/numerical_inverse.h"
#include "projections/math/least_squares.h"
#include "projections/math/polynomials.h"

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
    const SinCos half = sincos_within(0.5 * lam.radians()), latitude = sincos_within(phi.radians());
    const Real k = Series::of([](const Real& c) { return acos(c) / sqrt(1 - square(c)); }, 0,
                              1)(latitude.cos * half.cos);
    return {{fma(k, latitude.cos * half.sin, cos_1 / 2 * lam.radians())},
            {fma(k, latitude.sin, phi.radians()), 0.5}};
  }

  /// A rational function guesses the point to about 2e-6. Newton's step squares that error, and a second step
  /// with the same derivatives cubes it.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    Angles angles = guess(x.get(), y.times(2));
    Mask unsettled = improve(x, y, angles);
    when_rarely(unsettled, {angles.h, angles.g, unsettled},
                [&] { unsettled = iterate(4, {angles.h, angles.g}, [&] { return improve(x, y, angles); }); });
    path.require((!unsettled) & (abs(angles.g) < quarter_pi - HotPath::margin / 2));
    return {4 * angles.h, 2 * angles.g};
  }

  Real cos_1;  ///< Of the equirectangular half's standard parallel.

 private:
  /// For an angle within ±π/2.
  static SinCos sincos_within(const Real& angle) {
    return {Series::excess([](const Real& x) { return sin(x); }, half_pi).odd(angle),
            Series::even([](const Real& x) { return cos(x); }, half_pi)(angle)};
  }

  /// λ/4 and φ/2.
  struct Angles {
    Real h, g;
  };

  /// No point of the map has a greater α².
  static constexpr double greatest_arc2 = 2.47;

  /// M = α·cot(α/2) and its derivative, as functions of α².
  static Real arc_over_tangent(const Real& arc2) { return sqrt(arc2) / tan(sqrt(arc2) / 2); }
  static Real its_slope(const Real& arc2) {
    const Real m = arc_over_tangent(arc2);
    return (2 * m - square(m) - arc2) / (4 * arc2);
  }

  /// By how much some angles miss the two equations at the head of this file, given t and τ.
  struct Miss {
    Miss(const WinkelTripel& map, const Scaled& x, const Scaled& y, const Angles& angles, const Real& t,
         const Real& tau, double tolerance)
        : u(fma(x.value, x.scale, -2 * map.cos_1 * angles.h)),
          v(fma(y.value, 2 * y.scale, -2 * angles.g)),
          arc2(fma(u, u, square(v))),
          m(Series::of(arc_over_tangent, 0, greatest_arc2, tolerance)(arc2)),
          across(fma(fma(v, tau, -m), t, u)),
          along(fma(fma(u, t, m), -tau, v)) {}

    Real u, v, arc2, m, across, along;
  };

  /// The derivatives of the two equations by h and g. They only ever scale a small miss, so floats suffice.
  struct Slopes {
    Slopes(const Real& cos_1, const Miss& at, const Real& t, const Real& tau) {
      const UseFormat format(Format::fp32);
      const Real t_rate = fma(t, t, 1), tau_rate = fma(tau, tau, 1);
      // Those of −M.
      const Real slope =
          Series::of([](const Real& w) { return 4 * its_slope(w); }, 0, greatest_arc2, 3e-6)(at.arc2);
      const Real m_h = slope * cos_1 * at.u, m_g = slope * at.v;
      across_h = fma(fma(at.v, tau, -at.m), t_rate, fma(m_h, t, -2 * cos_1));
      across_g = t * fma(at.v, tau_rate, fma(tau, -2, m_g));
      along_h = tau * fma(-at.u, t_rate, fma(t, 2 * cos_1, m_h));
      along_g = fma(fma(at.u, t, at.m), -tau_rate, fma(m_g, tau, -2));
      reciprocal = 1 / fma(across_g, along_h, -across_h * along_g);
    }

    Angles step(const Miss& miss) const {
      const UseFormat format(Format::fp32);
      return {reciprocal * fma(miss.across, along_g, -miss.along * across_g),
              reciprocal * fma(miss.along, across_h, -miss.across * along_h)};
    }

    Real across_h, across_g, along_h, along_g, reciprocal;
  };

  /// Takes both steps. Returns where the first was too long for them to be enough.
  Mask improve(const Scaled& x, const Scaled& y, Angles& angles) const {
    const Series tangent = Series::excess([](const Real& angle) { return tan(angle); }, quarter_pi, 5e-17);
    const Real t = tangent.odd(angles.h), tau = tangent.odd(angles.g);
    const Miss first(*this, x, y, angles, t, tau, 1e-11);
    const Slopes slopes(cos_1, first, t, tau);
    const Angles step = slopes.step(first);
    angles = {angles.h + step.h, angles.g + step.g};
    // Taylor's series moves the tangents.
    const auto moved = [](const Real& from, const Real& by) {
      return fma(fma(from, from, 1) * by, fma(from, by, 1), from);
    };
    const Angles last = slopes.step(Miss(*this, x, y, angles, moved(t, step.h), moved(tau, step.g), 5e-17));
    angles = {angles.h + last.h, angles.g + last.g};
    return !((abs(step.h) + abs(step.g) < 3e-6) & (first.arc2 < greatest_arc2));
  }

  /// h/x and g/2y are ratios of polynomials in x² and π² − (2y)², with one denominator. That follows the fold
  /// which the formulas have just beyond the poles, where no short polynomial does.
  Angles guess(const Real& x, const Real& twice_y) const {
    const Monomials terms({6, 5, 4, 2});
    const std::vector<Real> coefficients = fit_guess(terms);
    const std::size_t count = coefficients.size() / 3;
    const UseFormat format(Format::fp32);
    const auto part = [&](std::size_t which) {
      return terms.sum(square(x), fma(-twice_y, twice_y, pi * pi),
                       std::span(coefficients).subspan(which * count));
    };
    const Real reciprocal = 1 / part(2);
    return {x * part(0) * reciprocal, twice_y * part(1) * reciprocal};
  }

  /// The two numerators and the denominator, from a lattice over one quadrant of the map. Least squares makes
  /// numerator − angle·denominator small, and a second round weighs that by the first round's denominator.
  std::vector<Real> fit_guess(const Monomials& terms) const {
    const Untraced untraced;
    const Quads nodes = chebyshev_nodes(20);
    std::vector<std::array<double, 4>> samples;
    for (const Quad across : std::span(nodes).first(10)) {
      for (const Quad up : std::span(nodes).first(10)) {
        const Real h = quarter_pi * Real::uniform(across), g = quarter_pi * Real::uniform(up);
        const Planar image = forward(4 * h, 2 * g);
        samples.push_back({image.x.value(), 2 * image.y.value(), h.value(), g.value()});
      }
    }
    const std::size_t count = terms.at(0, 0).size();
    std::vector<double> found;
    for (int round = 0; round < 2; ++round) {
      std::vector<std::vector<double>> rows;
      std::vector<double> targets;
      for (const std::array<double, 4>& sample : samples) {
        const double below_pole = square(pi).value() - sample[1] * sample[1];
        const std::vector<double> values = terms.at(sample[0] * sample[0], below_pole);
        const double weight =
            1 / (round == 0 ? (2 + below_pole) * (2 + below_pole)
                            : std::inner_product(values.begin(), values.end(), &found[2 * count], 0.0));
        for (const std::size_t axis : {0, 1}) {
          std::vector<double>& row = rows.emplace_back(3 * count);
          for (std::size_t i = 0; i < count; ++i) {
            row[axis * count + i] = weight * sample[axis] * values[i];
            row[2 * count + i] = -weight * sample[2 + axis] * values[i];
          }
          // The denominator's constant term is 1.
          targets.push_back(-row[2 * count]);
          row.erase(row.begin() + std::ssize(values) * 2);
        }
      }
      found = least_squares(rows, targets);
      found.insert(found.end() - static_cast<std::ptrdiff_t>(count - 1), 1);
    }
    return as_uniforms(found);
  }
};

inline Family wintri_family() {
  return {.name = "wintri",
          .title = "Winkel tripel",
          .parameters = "lat_1",
          .make = make_core<WinkelTripel>,
          .fast_path = {.forward = any_point, .inverse = "on the map, where Newton's method converges"},
          .example = {"+proj=wintri +lat_1=50.467 +ellps=WGS84", most_of_world},
          .setups = {{""}, {"+lat_1=40"}}};
}

}  // namespace warpsmith::projections
