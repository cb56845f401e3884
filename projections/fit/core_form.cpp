// A fast path, with a polynomial for each function that it marks as smooth. On a large area that is
// far shorter than any fit in two variables: a conic is a function of the latitude and one sine and cosine.
#include <algorithm>
#include <cmath>

#include "projections/fit/forms.h"
#include "projections/step/projection.h"

namespace warpsmith::projections {
namespace {

constexpr int most_terms = 34;

struct Site {
  RealFunction f;
  double low = INFINITY, high = -INFINITY;
};

/// Runs the hot path on a lattice, to see which arguments each smooth function gets.
std::vector<Site> survey_sites(const FitProblem& problem) {
  const Box box(problem.blank.domain);
  std::vector<Site> sites;
  for (int i = 0; i < 25 && (i == 0 || !sites.empty()); ++i) {
    std::size_t next = 0;
    const int column = i % 5 - 2, row = i / 5 - 2;
    const auto [across, along] = box.at(column / 2.0, row / 2.0);
    HotPath path({across, along, 0, infinity, false},
                 [&](const Real& x, const RealFunction& f, Mask& /*valid*/) {
                   Site& site = next < sites.size() ? sites[next] : sites.emplace_back(Site{f});
                   ++next;
                   site.low = std::min(site.low, x.value());
                   site.high = std::max(site.high, x.value());
                   return f(x);
                 });
    for (const Stage& stage : problem.stages) path.apply(stage);
  }
  return sites;
}

}  // namespace

std::optional<FitPatch> fit_core(const FitProblem& problem, int /*most_instructions*/) {
  const Stage* stage = problem.lone_stage();
  if (!stage || !stage->step->projection()) return std::nullopt;
  // In the unit of a core, and with room for a scale of 2.
  const double curve_tolerance = problem.truncation_metres() / 2 / stage->step->projection()->frame.a.value();
  FitPatch patch = problem.blank;
  patch.form = FitPatch::Form::core;
  for (const Site& site : survey_sites(problem)) {
    const double spare = 0.01 * (site.high - site.low);
    // A function that has no short curve keeps its formula.
    patch.curves.push_back(fit_curve(site.f, site.low - spare, site.high + spare, curve_tolerance, most_terms)
                               .value_or(Curve{}));
  }
  if (patch.terms() == 0) return std::nullopt;
  return patch;
}

Mask apply_core(const FitPatch& patch, const std::vector<Stage>& stages, Point& point) {
  std::size_t next = 0;
  HotPath path(point, [&](const Real& x, const RealFunction& f, Mask& valid) {
    const Curve& curve = patch.curves.at(next++);
    if (curve.coefficients.empty()) return f(x);
    const Real offset = x - Real::uniform(curve.centre);
    valid &= abs(offset) <= Real::uniform(curve.half_width);
    return polynomial(offset, as_uniforms(curve.coefficients));
  });
  for (const Stage& stage : stages) path.apply(stage);
  const Mask valid = path.finish();
  point = path.point;
  return valid;
}

}  // namespace warpsmith::projections
