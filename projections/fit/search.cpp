#include "projections/fit/search.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/fail.h"
#include "emit/math/interpret.h"
#include "projections/fit/forms.h"
#include "projections/fit/shared_core.h"

namespace warpsmith::projections {
namespace {

/// No other form is tried after one of this length: it would gain little, and every first call would wait.
constexpr int short_enough = 70;
constexpr double loose_tolerance = 1e-6;
constexpr int checked_points = 64;

/// How far from the reference a patch may be on the points that are checked, which are only a sample. At the
/// finest tolerance most of that is the rounding of doubles, which no patch can avoid.
double accepted_error(double tolerance) {
  return std::max(tolerance / 2, std::clamp(0.7 * tolerance, 4e-9, 7e-9));
}

/// A kernel whose outputs are x, y, and 1 where they are valid.
Body trace_patch(const FitPatch& patch, const std::vector<Stage>& stages) {
  return trace(3, [&](std::span<const Real> in) {
    const UseMath math(MathLibrary::own);
    Point point{in[0], in[1], in[2], infinity, false};
    const Mask valid = apply_patch(patch, stages, true, 0, point);
    return std::vector{point.x, point.y, select(valid, 1, 0)};
  });
}

/// The corners and the middles of the edges, where a polynomial is at its worst, other points on the edges,
/// and points inside. The first ones are at the extreme heights.
std::vector<std::array<double, 3>> places_to_check(const FitPatch& patch) {
  const Box box(patch);
  std::mt19937_64 generator(1);
  const auto anywhere = [&] { return static_cast<double>(generator() >> 11) * 0x1p-52 - 1; };
  // Without their last bits, the places lie alike about the meridians of all zones.
  const double step = box.unit() * 0x1p-42;
  const auto on_lattice = [&](const Real& coordinate) { return std::rint(coordinate.value() / step) * step; };
  std::vector<std::array<double, 3>> places;
  for (int i = 0; i < checked_points; ++i) {
    const int column = i % 3 - 1, row = i / 3 - 1;
    double s = i < 9 ? column : anywhere(), t = i < 9 ? row : anywhere();
    if (i >= 9 && i < 41) (i % 2 ? s : t) = i & 2 ? 1 : -1;
    t *= 1 - 1e-9;
    s *= (1 - 1e-9) * taper(patch, t * box.reach()[1]).value();
    Complex place = box.at(s, t);
    if (patch.ends.input_turn != 0) place.re = std::remainder(place.re.value(), patch.ends.input_turn);
    place = swapped_if(patch.ends.swap_input, place);
    places.push_back(
        {on_lattice(place.re), on_lattice(place.im),
         patch.reads_height ? greatest_fitted_height * (i < 25 ? 1 - i % 2 * 2 : anywhere()) : 0});
  }
  return places;
}

std::vector<Complex> reference_images(const std::vector<Stage>& stages,
                                      const std::vector<std::array<double, 3>>& places) {
  std::vector<Complex> images(places.size());
  std::ranges::transform(places, images.begin(), [&](const std::array<double, 3>& place) {
    return image_under(stages, {Real::uniform(place[0]), Real::uniform(place[1])}, Real::uniform(place[2]));
  });
  return images;
}

/// In the arithmetic that the kernel will really use. Infinite if it serves few of the points.
double worst_error(const FitProblem& problem, const FitPatch& patch, const Body& kernel) {
  const std::vector<std::array<double, 3>> places = places_to_check(patch);
  const std::vector<Complex> images = reference_images(with_shared_core(problem.stages), places);
  const std::vector<Complex> bases = patch.is_difference ? reference_images(problem.subtracted, places)
                                                         : std::vector<Complex>(places.size());
  std::array<double, checked_points> x, y, z;
  for (std::size_t i = 0; i < places.size(); ++i) std::tie(x[i], y[i], z[i]) = std::tuple_cat(places[i]);
  // The results take the places' room, with the mark of a valid one where the height was.
  const std::array columns = {x.data(), y.data(), z.data(), x.data(), y.data(), z.data()};
  Interpreter(kernel).run(kernel.parameters, columns, checked_points);
  double worst = 0;
  int served = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (z[i] == 0) continue;
    ++served;
    const double error = problem.output.distance(images[i], bases[i] + Complex{x[i], y[i]});
    if (!std::isfinite(error)) return INFINITY;
    worst = std::max(worst, error);
  }
  return 4 * served > checked_points ? worst : INFINITY;
}

/// Whether a form that comes later is worth trying.
bool may_beat(decltype(&fit_pipeline) form, const FitPatch& best) {
  if (best.instructions <= short_enough || best.form == FitPatch::Form::zone) return false;
  // The pipeline form is no shorter than one that knows more about the map. Where it is tried early, only the
  // conformal form can be as cheap.
  return best.form == FitPatch::Form::pipeline ? form == fit_conformal : form != fit_pipeline;
}

}  // namespace

std::optional<FitPatch> find_patch(const FitProblem& problem, int most_instructions, std::string& rejection) {
  // The likeliest come first. A datum shift is not quite conformal.
  std::vector forms = {fit_conformal, fit_zone, fit_polar, fit_core, fit_pipeline};
  // With a loose tolerance the pipeline form is nearly all fp32, which the sines of the other two are not.
  if (problem.blank.tolerance >= loose_tolerance)
    forms = {fit_conformal, fit_pipeline, fit_zone, fit_polar, fit_core};
  if (std::ranges::count(problem.stages, Step::Kind::geocentric, &Stage::kind) > 0)
    forms = {fit_pipeline, fit_conformal};
  if (problem.blank.is_difference || problem.blank.reads_height) forms = {fit_pipeline};
  std::optional<FitPatch> best;
  rejection = "no polynomial over the area is much shorter than the general strategy";
  for (const auto form : forms) {
    if (best && !may_beat(form, *best)) continue;
    std::optional<FitPatch> patch = form(problem, most_instructions);
    if (!patch) continue;
    const Body kernel = trace_patch(*patch, problem.stages);
    // A core replaces only one function of the fast path, so it may gain less than other forms must.
    const int allowance = form == fit_core && !best ? most_instructions / 6 : 0;
    if (kernel.hot_cost() > most_instructions + allowance) continue;
    patch->error = worst_error(problem, *patch, kernel);
    if (patch->error <= accepted_error(patch->tolerance)) {
      patch->instructions = kernel.hot_cost();
      most_instructions = patch->instructions - 1;
      best = std::move(patch);
    } else {
      rejection = fmt::format("a {} fit failed its check by {:.2g} m", patch->form_name(), patch->error);
    }
  }
  return best;
}

}  // namespace warpsmith::projections
