// The stages as two polynomials in x and y.
//
// Out of a long transverse Mercator zone the longitude is about x / cos φ, which no short polynomial follows
// towards a pole. There the first variable is x divided by a parabola in y that is zero at both poles. That
// takes the singularity away, and the domain narrows as the zone does.
//
// A datum shift moves a point at the height h by R / (R + h) of what it does at the surface, where R is one
// of the two radii of curvature. In η = h / (R + h), with a mean R, that is so nearly linear that η and η²
// suffice.
#include <algorithm>
#include <cmath>

#include "projections/fit/forms.h"

namespace warpsmith::projections {
namespace {

/// A box that reaches less of the way from its middle to a pole is not worth the division.
constexpr double least_tapered_reach = 0.07;

/// A polynomial that is close to η, scaled to about ±1 over the fitted heights.
Real height_variable(const Real& height) {
  constexpr double greatest = greatest_fitted_height / 6.371e6;
  const Real x = height * (1 / greatest_fitted_height);
  return x * polynomial(x, {1, -greatest, greatest * greatest, -greatest * greatest * greatest});
}

/// The problem with its box centred under the nearer pole, and with the parabola as its patch's curve.
std::optional<FitProblem> tapered(FitProblem problem) {
  const auto first = std::ranges::find_if_not(problem.stages, &Stage::only_rearranges);
  if (problem.input.ellipsoid || !problem.output.ellipsoid || !first->formulas<TransverseMercator>())
    return std::nullopt;
  const Real quadrant = half_pi / problem.output.radians();
  std::optional<Complex> near = problem.preimage({0, quadrant}), far = problem.preimage({0, -quadrant});
  if (!near || !far) return std::nullopt;

  Box box(problem.blank);
  if (abs(far->im - box.centre[1]) < abs(near->im - box.centre[1])) std::swap(near, far);
  const double reach = box.half[1] / std::abs(near->im.value() - box.centre[1]);
  const double widening = std::abs(near->re.value() - box.centre[0]);
  if (!(reach > least_tapered_reach && reach < 1 && widening < box.half[0])) return std::nullopt;
  box.centre[0] = near->re.value();
  box.half[0] += widening;
  problem.blank.domain = box.bounds(problem.input.swapped);

  const double a = (near->im.value() - box.centre[1]) / box.unit(),
               b = (far->im.value() - box.centre[1]) / box.unit();
  const double widest = std::clamp((a + b) / 2, -box.reach()[1], box.reach()[1]);
  const double scale = 1 / ((widest - a) * (widest - b));
  problem.blank.curves = {{.coefficients = {a * b * scale, -(a + b) * scale, scale}}};
  return problem;
}

}  // namespace

std::optional<FitPatch> fit_pipeline(const FitProblem& given, int most_instructions) {
  const FitProblem problem = tapered(given).value_or(given);
  FitPatch patch = problem.blank;
  const auto target = [&](const Real& u, const Real& v, const Real& height = 0) {
    return problem.target({u * taper(patch, v), v}, height);
  };
  // The factors of η and η², from one height above the surface and one below it.
  const Companions by_height = [&](const Real& u, const Real& v, const Complex& level) {
    const Real height = 0.87 * greatest_fitted_height, above = height_variable(height),
               below = height_variable(-height);
    const Complex up = (target(u, v, height) - level) * Complex{1 / above, 0},
                  down = (target(u, v, -height) - level) * Complex{1 / below, 0};
    const Complex second = (up - down) * Complex{1 / (above - below), 0};
    return std::vector{up - second * Complex{above, 0}, second};
  };
  patch.surfaces = fit_surfaces(target, Box(patch).reach(), problem.truncation(), most_instructions,
                                patch.reads_height ? by_height : Companions());
  if (patch.surfaces.empty()) return std::nullopt;
  return patch;
}

Real taper(const FitPatch& patch, const Real& along) {
  if (patch.form != FitPatch::Form::pipeline || patch.curves.empty()) return 1;
  return polynomial(along, as_uniforms(patch.curves[0].coefficients));
}

Complex apply_pipeline(const FitPatch& patch, const Complex& offset, const Real& height, Mask& valid) {
  Complex place = offset;
  if (!patch.curves.empty()) {
    place.re = offset.re / taper(patch, offset.im);
    valid &= abs(place.re) <= Real::uniform(Box(patch).reach()[0]);
  }
  std::vector<Real> xs, ys;
  for (std::size_t first = 0; first < patch.surfaces.size(); first += 2) {
    const auto [x, y] = apply_surfaces(std::span(patch.surfaces).subspan(first), place);
    xs.push_back(x);
    ys.push_back(y);
  }
  const Real eta = height_variable(height);
  return {polynomial(eta, xs), polynomial(eta, ys)};
}

}  // namespace warpsmith::projections
