// A conformal map is an analytic function of one complex variable: easting + i·northing at a projected end,
// and longitude + i·isometric latitude at a geographic one. So it is known from its values on a line. The
// Chebyshev series along the box's longer axis holds throughout an ellipse around the box; what that does to
// rounding errors, quadruple precision can afford.
//
// A datum shift is conformal but for a few parts in a million. What it leaves over is metres, not thousands
// of kilometres, so polynomials in x and y follow it with a third of the terms that the whole would take.
#include <algorithm>
#include <cmath>

#include "projections/fit/forms.h"
#include "projections/math/latitude.h"

namespace warpsmith::projections {
namespace {

/// The curves of a patch. The last two have no coefficients at a projected end. The rows of a
/// correction may follow.
enum { real_parts, imaginary_parts, to_isometric, from_isometric, curve_count };

constexpr int most_terms = 26;

Complex swapped_if(bool swap, const Complex& z) { return swap ? Complex{z.im, z.re} : z; }

/// The imaginary coordinate at one end, from its own value at an origin and in the end's unit.
struct Ordinate {
  Ordinate(const Gauge& end, const Real& origin_coordinate) {
    if (end.ellipsoid) {
      conformal.emplace(*end.ellipsoid);
      radians = end.metres / end.ellipsoid->a;
    }
    origin = (*this)(origin_coordinate);
  }

  Real operator()(const Real& y) const {
    return (conformal ? conformal->isometric(y * radians) / radians : y) - origin;
  }
  Real inverse(const Real& v) const {
    return conformal ? conformal->from_isometric((v + origin) * radians) / radians : v + origin;
  }

  std::optional<ConformalLatitude> conformal;
  Real radians, origin;
};

/// The problem as a function of the offset from the middle of its box, for one reading of the axes.
struct Analytic {
  Analytic(const FitProblem& fit_problem, const FitPatch& axes)
      : problem(fit_problem),
        patch(axes),
        middle(swapped_if(axes.swap_input, {Box(problem.domain).at(0, 0), Box(problem.domain).at(1, 0)})),
        input(problem.input, middle.im),
        output(problem.output, problem.output.ellipsoid ? raw(middle).im : 0) {}

  Complex raw(const Complex& place) const {
    const Complex given = swapped_if(patch.swap_input, place);
    return swapped_if(patch.swap_output, problem.reference(given.re, given.im));
  }

  Complex operator()(const Complex& w) const {
    const Complex image = raw({middle.re + w.re, input.inverse(w.im)});
    return {image.re, patch.mirrored ? -output(image.im) : output(image.im)};
  }

  /// By how much, relatively, the middle misses the Cauchy-Riemann equations.
  double anisotropy() const {
    const Real step = 1e-4 / problem.input.metres;
    const Complex along = (*this)({step, 0}) - (*this)({-step, 0}),
                  up = (*this)({0, step}) - (*this)({0, -step});
    return (hypot(along.re - up.im, along.im + up.re) / hypot(along.re, along.im)).value();
  }

  const FitProblem& problem;
  FitPatch patch;
  Complex middle;
  Ordinate input, output;
};

std::optional<Analytic> find_axes(const FitProblem& problem) {
  for (int choice = 0; choice < 8; ++choice) {
    const FitPatch axes{.form = FitPatch::Form::conformal,
                        .domain = problem.domain,
                        .swap_input = bool(choice & 2),
                        .swap_output = bool(choice & 4),
                        .mirrored = bool(choice & 1)};
    // At a projected end a swap is a mirror image, which is tried anyway.
    if ((axes.swap_input && !problem.input.ellipsoid) || (axes.swap_output && !problem.output.ellipsoid))
      continue;
    if (Analytic map(problem, axes); map.anisotropy() < 1e-3) return map;
  }
  return std::nullopt;
}

/// The powers of w − i·centre, for the box of these half-widths about it.
bool fit_powers(Analytic& map, double centre, double width, double height) {
  // The ellipse through the corners on which the series converges fastest, and its foci.
  const bool upright = height > width;
  const double longer = std::cbrt(std::max(width, height)), shorter = std::cbrt(std::min(width, height));
  const double both = std::hypot(longer, shorter), a = longer * longer * both, b = shorter * shorter * both;
  const double focus = std::max(std::sqrt(a * a - b * b), 0.4 * a), growth = (a + b) / focus;

  Quads re = chebyshev_nodes(most_terms + 2), im = re;
  for (std::size_t i = 0; i < re.size(); ++i) {
    const Real along = Real::uniform(focus * re[i]);
    const Complex image = map(upright ? Complex{0, centre + along} : Complex{along, centre});
    re[i] = image.re.quad();
    im[i] = image.im.quad();
  }
  re = chebyshev_coefficients(re);
  im = chebyshev_coefficients(im);
  std::vector<double> sizes(re.size());
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    sizes[k] = std::hypot(double(re[k]), double(im[k])) * std::pow(growth, k) / 2;
  }
  // Noise grows with the terms, so the series is cut where they first stop mattering.
  const double tolerance = map.problem.tolerance();
  const auto small = std::ranges::adjacent_find(sizes, [&](double x, double y) { return x + y < tolerance; });
  if (small == sizes.end()) return false;
  const std::size_t count = (small - sizes.begin() + 1) / 2 * 2;
  re.resize(count);
  im.resize(count);
  re = to_powers(re, focus);
  im = to_powers(im, focus);
  Complex turn = {1, 0};
  for (std::size_t k = 0; k < count; ++k) {
    const Complex c = Complex{Real::uniform(re[k]), Real::uniform(im[k])} * turn;
    map.patch.curves[real_parts].coefficients.push_back(c.re.value());
    map.patch.curves[imaginary_parts].coefficients.push_back(c.im.value());
    if (upright) turn = turn * Complex{0, -1};
  }
  return count > 0;
}

/// Fits the latitude to the range that the isometric one takes, which is widest on the box's edges.
std::optional<Curve> fit_latitude(const Analytic& map, double low, double high, double width) {
  double reach = 0;
  for (int i = -2; i <= 2; ++i) {
    const double across = width * i / 2, up = (low + high) / 2 + (high - low) * i / 4;
    for (const Complex& w :
         {Complex{across, low}, Complex{across, high}, Complex{width, up}, Complex{-width, up}}) {
      reach = std::max(reach, 1.02 * abs(map(w).im).value());
    }
  }
  const double sign = map.patch.mirrored ? -1 : 1;
  return fit_curve([&](const Real& v) { return map.output.inverse(sign * v); }, -reach, reach,
                   map.problem.tolerance() / 2, most_terms, 2);
}

}  // namespace

std::optional<FitPatch> fit_conformal(const FitProblem& problem, int most_instructions) {
  std::optional<Analytic> found = find_axes(problem);
  if (!found) return std::nullopt;
  Analytic& map = *found;
  std::vector<Curve>& curves = map.patch.curves;
  curves.resize(curve_count);
  const Box box(problem.domain);
  const double width = box.half[map.patch.swap_input], height = box.half[!map.patch.swap_input];
  const double low = map.input(map.middle.im - height).value(),
               high = map.input(map.middle.im + height).value();
  const double centre = problem.input.ellipsoid ? (low + high) / 2 : 0;
  if (!fit_powers(map, centre, width, (high - low) / 2)) return std::nullopt;
  if (4 * std::ssize(curves[real_parts].coefficients) > most_instructions) return std::nullopt;

  if (problem.input.ellipsoid) {
    const auto isometric =
        fit_curve([&](const Real& y) { return map.input(map.middle.im + y) - centre; }, -height, height,
                  truncation_metres / 2 / problem.input.metres.value(), most_terms, 2);
    if (!isometric) return std::nullopt;
    curves[to_isometric] = *isometric;
  }
  if (problem.output.ellipsoid) {
    const auto latitude = fit_latitude(map, low, high, width);
    if (!latitude) return std::nullopt;
    curves[from_isometric] = *latitude;
  }
  if (map.anisotropy() < 1e-14) return map.patch;

  const auto remainder = [&](const Real& x, const Real& y) {
    return problem.reference(x, y) - apply_conformal(map.patch, {x - box.at(0, 0), y - box.at(1, 0)});
  };
  const auto correction = fit_surface(problem, remainder, most_instructions - 3 * map.patch.terms() / 2);
  if (!correction) return std::nullopt;
  curves.insert(curves.end(), correction->begin(), correction->end());
  return map.patch;
}

Complex apply_conformal(const FitPatch& patch, const Complex& offset) {
  const auto coefficients = [&](int curve) { return as_uniforms(patch.curves[curve].coefficients); };
  Complex w = swapped_if(patch.swap_input, offset);
  if (const auto curve = coefficients(to_isometric); !curve.empty()) w.im = polynomial(w.im, curve);

  const std::vector<Real> re = coefficients(real_parts), im = coefficients(imaginary_parts);
  Complex z = {re.back(), im.back()};
  for (std::size_t k = re.size() - 1; k-- > 0;) {
    z = {fma(z.re, w.re, fma(z.im, -w.im, re[k])), fma(z.re, w.im, fma(z.im, w.re, im[k]))};
  }

  const std::vector<Real> curve = coefficients(from_isometric);
  z.im = !curve.empty() ? polynomial(z.im, curve) : patch.mirrored ? -z.im : z.im;
  z = swapped_if(patch.swap_output, z);
  const auto correction = std::span(patch.curves).subspan(curve_count);
  return correction.empty() ? z : z + apply_surface(correction, offset);
}

}  // namespace warpsmith::projections
