// A conformal map is an analytic function of one complex variable: northing + i·easting at a projected end,
// and isometric latitude + i·longitude at a geographic one. So it is known from its values on a line. The
// Chebyshev series along the box's longer axis holds throughout an ellipse around the box; what that does to
// rounding errors, quadruple precision can afford.
//
// The polynomial is kept as A + iB, where A and B have real coefficients and so take two instructions a term
// (Knuth, TAOCP 4.6.4). For a map that is its own mirror image in the middle of the box, B is a constant.
//
// A datum shift is conformal but for a few parts in a million. What it leaves over is metres, not thousands
// of kilometres, so polynomials in x and y follow it with a third of the terms that the whole would take.
#include <algorithm>
#include <cmath>

#include "projections/fit/forms.h"
#include "projections/math/latitude.h"
#include "projections/math/polynomials.h"

namespace warpsmith::projections {
namespace {

/// The curves of a patch. The last two have no coefficients at a projected end.
enum { real_parts, imaginary_parts, to_isometric, from_isometric, curve_count };

constexpr int most_terms = 28;

/// The real coordinate at one end, as a function of its y.
class Ordinate {
 public:
  explicit Ordinate(const Gauge& end) {
    if (!end.ellipsoid) return;
    conformal_.emplace(*end.ellipsoid);
    radians_ = end.radians();
  }

  Real operator()(const Real& y) const {
    return conformal_ ? conformal_->isometric(y * radians_) / radians_ : y;
  }
  Real inverse(const Real& v) const {
    return conformal_ ? conformal_->from_isometric(v * radians_) / radians_ : v;
  }

 private:
  std::optional<ConformalLatitude> conformal_;
  Real radians_;
};

Complex apply_powers(const FitPatch& patch, const Complex& w) {
  const Curve &re = patch.curves[real_parts], &im = patch.curves[imaginary_parts];
  if (re.coefficients.size() == im.coefficients.size()) {
    const std::vector<Real> a = as_uniforms(re.coefficients), b = as_uniforms(im.coefficients);
    Complex z = {a.back(), b.back()};
    for (std::size_t k = a.size() - 1; k-- > 0;)
      z = {fma(z.re, w.re, fma(z.im, -w.im, a[k])), fma(z.re, w.im, fma(z.im, w.re, b[k]))};
    return z;
  }
  const Remainder a(as_uniforms(re.coefficients), w), b(as_uniforms(im.coefficients), w);
  return {a.add_to(b.add_to(a.lower, -w.im), w.re), a.add_to(b.add_to(b.lower, w.re), w.im)};
}

class ConformalFitter {
 public:
  explicit ConformalFitter(const FitProblem& problem)
      : problem_(problem),
        patch_(problem.blank),
        box_(patch_),
        input_(problem.input),
        output_(problem.output) {
    patch_.form = FitPatch::Form::conformal;
    patch_.curves.resize(curve_count);
    const Real low = input_(box_.at(0, -1).im), high = input_(box_.at(0, 1).im);
    middle_ = problem.input.ellipsoid ? (low + high) / 2 : box_.centre[1];
    length_ = ((high - low) / 2).value() / box_.unit();
  }

  std::optional<FitPatch> run(int most_instructions) && {
    const double anisotropy = orient();
    if (!(anisotropy < 1e-3) || (problem_.input.ellipsoid && !fit_isometric())) return std::nullopt;
    if (!fit_powers(16) && !fit_powers(most_terms)) return std::nullopt;
    if (problem_.output.ellipsoid && !fit_latitude()) return std::nullopt;
    if (anisotropy < 1e-14) return std::move(patch_);

    const auto remainder = [&](const Real& u, const Real& v) {
      return problem_.target({u, v}) - apply_conformal(patch_, {u, v});
    };
    const int left = most_instructions - 3 * patch_.terms() / 2;
    std::vector<Surface> correction = fit_surfaces(remainder, box_.reach(), problem_.truncation(), left);
    if (correction.empty()) return std::nullopt;
    patch_.surfaces = std::move(correction);
    return std::move(patch_);
  }

 private:
  /// The analytic function, at an offset from the middle of the box in the box's unit.
  Complex map(const Complex& w) const {
    const Real along = (input_.inverse(middle_ + w.re * box_.unit()) - box_.centre[1]) / box_.unit();
    const auto [x, y] = problem_.target({w.im, along});
    return {problem_.output.ellipsoid ? output_(y + patch_.ends.origin[1]) : y, patch_.mirrored ? -x : x};
  }

  /// Finds out whether the image is mirrored. Returns by how much, relatively, the middle then misses the
  /// Cauchy-Riemann equations.
  double orient() {
    const Real step = 1e-4 / (problem_.input.metres * box_.unit());
    Complex along = map({step, 0}) - map({-step, 0}), across = map({0, step}) - map({0, -step});
    patch_.mirrored = static_cast<bool>(along.re * across.im < along.im * across.re);
    if (patch_.mirrored) along.im = -along.im, across.im = -across.im;
    return (hypot(along.re - across.im, along.im + across.re) / hypot(along.re, along.im)).value();
  }

  bool fit_isometric() {
    const auto isometric = [&](const Real& v) {
      return (input_(box_.centre[1] + v * box_.unit()) - middle_) / box_.unit();
    };
    const double reach = box_.reach()[1], metres = problem_.input.metres.value() * box_.unit();
    return adopt(to_isometric, isometric, -reach, reach, problem_.truncation_metres() / 2 / metres);
  }

  /// Fits the latitude to the range that the isometric one takes, which is widest on the box's edges.
  bool fit_latitude() {
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 15; ++i) {
      const int column = i % 5 - 2, row = i / 5 - 1;
      const double value = apply_powers(patch_, {length_ * row, box_.reach()[0] * column / 2}).re.value();
      low = std::min(low, value);
      high = std::max(high, value);
    }
    const double reach = 0.51 * (high - low);
    double& first = patch_.curves[real_parts].coefficients[0];
    const Real centre = constant_ - (first = first - (low + high) / 2);
    const auto latitude = [&](const Real& v) { return output_.inverse(centre + v) - patch_.ends.origin[1]; };
    return adopt(from_isometric, latitude, -reach, reach, problem_.truncation()[1] / 2);
  }

  bool adopt(int position, const RealFunction& f, double low, double high, double tolerance) {
    std::optional<Curve> curve = fit_curve(f, low, high, tolerance, 12);
    if (!curve) curve = fit_curve(f, low, high, tolerance, most_terms);
    if (!curve || curve->coefficients.empty()) return false;
    patch_.curves[position] = std::move(*curve);
    return true;
  }

  bool fit_powers(int nodes) {
    // The ellipse through the corners on which the series converges fastest, and its foci.
    const double width = box_.reach()[0];
    const bool is_long = length_ > width;
    const double longer = std::cbrt(std::max(width, length_)), shorter = std::cbrt(std::min(width, length_));
    const double both = std::hypot(longer, shorter), a = longer * longer * both, b = shorter * shorter * both;
    const double focus = std::max(std::sqrt(a * a - b * b), 0.4 * a), growth = (a + b) / focus;

    std::array<Quads, 2> parts = {chebyshev_nodes(nodes), Quads(nodes)};
    for (int i = 0; i < nodes; ++i) {
      const Real offset = Real::uniform(focus * parts[0][i]);
      const Complex image = map(is_long ? Complex{offset, 0} : Complex{0, offset});
      parts[0][i] = image.re.quad();
      parts[1][i] = image.im.quad();
    }
    for (Quads& part : parts) part = chebyshev_coefficients(part);
    // Along the imaginary axis the variable is −i·w, whose odd powers exchange real and imaginary parts.
    for (int k = 1; k < nodes && !is_long; k += 2) parts[1][k] = -std::exchange(parts[0][k], parts[1][k]);

    const auto size = [&](int part, int k) {
      return static_cast<double>(magnitude(parts[part][k])) * (std::pow(growth, k) + std::pow(growth, -k)) /
             2;
    };
    // Noise grows with the terms, so the series is cut where they first stop mattering.
    const double tolerance = problem_.truncation()[0] / 2;
    int count = 2;
    while (count + 1 < nodes &&
           !(size(0, count) + size(1, count) + size(0, count + 1) + size(1, count + 1) < tolerance))
      ++count;
    if (count + 1 == nodes) return false;
    for (const int part : {real_parts, imaginary_parts}) {
      int kept = count;
      for (double dropped = 0; kept > 1 && (dropped += size(part, kept - 1)) < tolerance / 2;) --kept;
      // Horner's rule on complex coefficients is shorter than two polynomials of nearly the same length.
      if (part == imaginary_parts && kept + 1 == std::ssize(parts[real_parts])) ++kept;
      parts[part].resize(kept);
      Quads powers = to_powers(parts[part], focus);
      for (int k = 0; k < kept && !is_long; ++k) powers[k] *= k % 4 < 2 ? 1 : -1;
      if (part == real_parts) constant_ = Real::uniform(powers[0]);
      patch_.curves[part].coefficients.assign(powers.begin(), powers.end());
    }
    return true;
  }

  const FitProblem& problem_;
  FitPatch patch_;
  Box box_;
  Ordinate input_, output_;
  /// The input's real coordinate in the middle of its range, and half that range in the box's unit.
  Real middle_;
  double length_;
  /// The first coefficient of A, before it is rounded.
  Real constant_;
};

/// Whether the box reaches so near to a pole that the isometric latitude has no short polynomial. Its terms
/// fall by a ratio that the pole's distance sets.
bool is_too_near_a_pole(const FitProblem& problem) {
  if (!problem.input.ellipsoid) return false;
  const Box box(problem.blank);
  const double distance = (problem.input.turn() / 4 - std::abs(box.centre[1])) / box.half[1];
  const double last_term = problem.input.ellipsoid->a.value() * std::exp(-most_terms * std::acosh(distance));
  return !(last_term < 1000 * problem.truncation_metres());
}

}  // namespace

std::optional<FitPatch> fit_conformal(const FitProblem& problem, int most_instructions) {
  if (is_too_near_a_pole(problem)) return std::nullopt;
  return ConformalFitter(problem).run(most_instructions);
}

Complex apply_conformal(const FitPatch& patch, const Complex& offset) {
  const auto through = [&](int curve, const Real& x) {
    const std::vector<double>& coefficients = patch.curves[curve].coefficients;
    return coefficients.empty() ? x : polynomial(x, as_uniforms(coefficients));
  };
  const Complex z = apply_powers(patch, {through(to_isometric, offset.im), offset.re});
  const Complex image = {patch.mirrored ? -z.im : z.im, through(from_isometric, z.re)};
  return patch.surfaces.empty() ? image : image + apply_surfaces(patch.surfaces, offset);
}

}  // namespace warpsmith::projections
