// Decides what to fit, takes the shortest form, and accepts it only after a check on other points.
#include "projections/fit/fit.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/fail.h"
#include "base/parallel.h"
#include "emit/math/interpret.h"
#include "emit/trace/tracer.h"
#include "projections/fit/forms.h"
#include "projections/step/projection.h"

namespace warpsmith::projections {
namespace {

/// A kernel of this many fp64 instructions already runs at the speed of memory.
constexpr int free_instructions = 90;
/// A point outside the domain pays for both, so a fit has to be much shorter than what it replaces.
constexpr double worthwhile_ratio = 0.75;
constexpr int longest_fit = 250;
/// The contract is 1e-8 m everywhere, and the check sees only a sample.
constexpr double accepted_metres = 7e-9;
/// Of the area's size, on each side: data spills over the edges of an area of use.
constexpr double padding = 0.03;
constexpr std::size_t most_patches = 3;
constexpr double least_share = 0.2;

const std::optional<Bounds>& area_of(const Candidate& candidate, Direction direction) {
  return direction == Direction::forward ? candidate.source_area : candidate.target_area;
}

/// The share of a lattice over the candidate's box on which it is chosen, weighted by the box's area.
double served_area(const Plan& plan, Direction direction, int candidate) {
  const std::optional<Bounds>& area = area_of(plan.candidates[candidate], direction);
  if (!area || !(area->xmin < area->xmax && area->ymin < area->ymax)) return 0;
  const Box box(*area);
  int chosen = 0;
  const Quads places = {-0.8, -0.4, 0, 0.4, 0.8};
  for (const Quad x : places) {
    for (const Quad y : places) {
      chosen +=
          !plan.chooser || plan.chooser->is_first_choice(direction, candidate, box.at(0, x), box.at(1, y));
    }
  }
  return chosen * box.half[0] * box.half[1];
}

/// Computes the patch where `eligible` holds inside its domain, and says where it has.
Mask apply_patch(const FitPatch& patch, const std::vector<Stage>& stages, Frequency frequency,
                 const Mask& eligible, const Point& given, Point& point) {
  const Box box(patch.domain);
  const Complex offset = {given.x - box.at(0, 0), given.y - box.at(1, 0)};
  const Mask inside = eligible & (abs(offset.re) <= Real::uniform(box.half[0])) &
                      (abs(offset.im) <= Real::uniform(box.half[1]));
  Mask done = inside;
  Variables variables = point.variables();
  variables.emplace_back(done);
  region(frequency, inside, variables, [&] {
    if (patch.form == FitPatch::Form::core || patch.form == FitPatch::Form::zone) {
      done = (patch.form == FitPatch::Form::core ? apply_core : apply_zone)(patch, stages, point = given);
    } else {
      const Complex image = patch.form == FitPatch::Form::pipeline ? apply_surface(patch.curves, offset)
                                                                   : apply_conformal(patch, offset);
      point.x = image.re;
      point.y = image.im;
    }
  });
  return done;
}

class Fitter {
 public:
  Fitter(FitProblem problem, const Columns& columns) : problem_(std::move(problem)), columns_(columns) {}

  /// A patch, or the reason that there is none.
  std::optional<FitPatch> run(std::string& rejection) {
    bool planar = true;
    const Body general = trace_with([&](Point& point) {
      const Point given = point;
      HotPath path(point);
      for (const Stage& stage : problem_.stages) path.apply(stage);
      const Mask valid = path.finish();
      point = path.point;
      planar = (!columns_.z_out || Access::unchanged(given.z, point.z)) &&
               (!columns_.t_out || Access::unchanged(given.t, point.t));
      return valid;
    });
    // Polynomials in x and y cannot follow a height or a time.
    planar &= std::ranges::none_of(
        general.graph->nodes, [](const Node& node) { return node.op == Op::input && node.immediate >= 2; });
    if (!general.parameters.tables.empty())
      return reject(rejection, "a step that reads a table is not smooth");
    if (general.hot_cost() <= free_instructions) {
      return reject(rejection,
                    fmt::format("the general strategy takes only {} instructions", general.hot_cost()));
    }

    std::optional<FitPatch> best;
    int limit = std::min(longest_fit, static_cast<int>(worthwhile_ratio * general.hot_cost()));
    rejection = planar ? "no polynomial over the area is much shorter than the general strategy"
                       : "the result depends on the height or the time";
    for (const auto form : {fit_conformal, fit_zone, fit_core, fit_pipeline}) {
      if (!planar && form != fit_core) continue;
      if (best && (limit < free_instructions || best->form == FitPatch::Form::zone)) break;
      std::optional<FitPatch> patch = form(problem_, limit);
      if (!patch) continue;
      const Body kernel = trace_with([&](Point& point) {
        return apply_patch(*patch, problem_.stages, Frequency::usual, true, Point(point), point);
      });
      if (kernel.hot_cost() > limit) continue;
      patch->error = worst_error(kernel);
      if (patch->error <= accepted_metres) {
        best = std::move(patch);
        limit = kernel.hot_cost() - 1;
      } else {
        rejection = fmt::format("a {} fit failed its check by {:.2g} m", patch->form_name(), patch->error);
      }
    }
    return best;
  }

 private:
  struct Sample {
    std::array<double, 4> input;
    Complex image = {};
  };

  static std::nullopt_t reject(std::string& rejection, std::string reason) {
    rejection = std::move(reason);
    return std::nullopt;
  }

  /// A kernel whose outputs are x, y, and 1 where they are valid.
  Body trace_with(const std::function<Mask(Point&)>& transform) const {
    return trace(4, [&](std::span<const Real> in) {
      const UseMath math(MathLibrary::own);
      Point point{in[0], in[1], columns_.z_in ? in[2] : 0, columns_.t_in ? in[3] : problem_.time, false};
      const Mask valid = transform(point);
      return std::vector{point.x, point.y, select(valid, 1, 0)};
    });
  }

  /// The corners, points on the edges, where a polynomial is at its worst, and points inside.
  void take_samples() {
    const Box box(problem_.domain);
    std::mt19937_64 generator(1);
    const auto anywhere = [&] { return static_cast<double>(generator() >> 11) * 0x1p-52 - 1; };
    for (int i = 0; i < 160; ++i) {
      const double side = (i % 2 ? 1 : -1) * (1 - 1e-9), end = (i & 2 ? 1 : -1) * (1 - 1e-9);
      const double x = i < 36 ? side : anywhere(), y = i < 4 || (i >= 36 && i < 68) ? end : anywhere();
      samples_.push_back({{box.at(0, x).value(), box.at(1, y).value(), 0, problem_.time.value()}});
    }
    parallel_for(samples_.size(), 0, [&](std::size_t i) {
      Sample& sample = samples_[i];
      sample.image = problem_.reference(Real::uniform(sample.input[0]), Real::uniform(sample.input[1]));
    });
  }

  /// In the arithmetic that the kernel will really use. Infinite if it serves few of the points.
  double worst_error(const Body& kernel) {
    if (samples_.empty()) take_samples();
    double worst = 0;
    std::size_t served = 0;
    const Interpreter interpreter(kernel);
    for (const Sample& sample : samples_) {
      const std::vector<double> result = interpreter(kernel.parameters, sample.input);
      if (result[2] == 0) continue;
      ++served;
      const double error =
          (hypot(sample.image.re - result[0], sample.image.im - result[1]) * problem_.output.metres).value();
      if (!std::isfinite(error)) return INFINITY;
      worst = std::max(worst, error);
    }
    return 2 * served > samples_.size() ? worst : INFINITY;
  }

  FitProblem problem_;
  Columns columns_;
  std::vector<Sample> samples_;
};

std::optional<FitPatch> fit_candidate(const Plan& plan, const Call& call, int candidate,
                                      std::string& rejection) {
  const std::vector<Stage> stages = plan.candidates[candidate].pipeline.stages_for(call.direction);
  std::vector<Stage> backwards(stages.rbegin(), stages.rend());
  for (Stage& stage : backwards) stage = stage.inverted();
  const std::optional<Gauge> input = output_gauge(backwards), output = output_gauge(stages);
  if (!input || !output) {
    rejection = "an end of the pipeline is neither geographic nor projected";
    return std::nullopt;
  }
  const Box area(*area_of(plan.candidates[candidate], call.direction));
  const Bounds domain = {area.at(0, -1 - 2 * padding).value(), area.at(1, -1 - 2 * padding).value(),
                         area.at(0, 1 + 2 * padding).value(), area.at(1, 1 + 2 * padding).value()};
  const Real time = call.epoch ? Real::uniform(*call.epoch) : infinity;
  std::optional<FitPatch> patch =
      Fitter({stages, time, domain, *input, *output}, call.columns).run(rejection);
  if (patch) patch->candidate = candidate;
  return patch;
}

}  // namespace

std::optional<Gauge> output_gauge(const std::vector<Stage>& stages) {
  Real unit = 1;
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    const bool forward = stage->direction == Direction::forward;
    const Ellipsoid* figure = stage->step->figure();
    const ProjectionStep* step = stage->step->projection();
    if (figure && (!forward || (step && step->frame.angular))) return Gauge{unit * figure->a, *figure};
    if (step) return Gauge{unit * step->frame.to_meter};
    if (!stage->only_rearranges()) break;
    if (stage->kind() != Step::Kind::rearrangement) continue;
    Point probe = {1, 1, 1, 1, false};
    stage->apply(probe);
    unit /= abs(probe.x);
  }
  return std::nullopt;
}

Complex FitProblem::reference(const Real& x, const Real& y) const {
  Point point{x, y, 0, time, false};
  for (const Stage& stage : stages) stage.apply(point);
  return point.failed ? Complex{not_a_number, not_a_number} : Complex{point.x, point.y};
}

const char* FitPatch::form_name() const {
  return std::array{"pipeline", "conformal", "core", "zone"}[static_cast<int>(form)];
}

int FitPatch::terms() const {
  int count = 0;
  for (const Curve& curve : curves) count += static_cast<int>(curve.coefficients.size());
  return count;
}

Fit make_fit(const Plan& plan, const Call& call) {
  const Untraced untraced;
  std::vector<std::pair<double, int>> served;
  double total = 0;
  for (int candidate = 0; candidate < std::ssize(plan.candidates); ++candidate) {
    total += served.emplace_back(served_area(plan, call.direction, candidate), candidate).first;
  }
  std::ranges::sort(served, std::greater());
  Fit fit{.rejection =
              total > 0
                  ? "no one operation serves much of the area; give an area of interest"
                  : "there is no area of use, or it crosses the antimeridian; give an area of interest"};
  for (const auto& [area, candidate] : served) {
    if (!(area > least_share * total) || fit.patches.size() == most_patches) break;
    if (std::optional<FitPatch> patch = fit_candidate(plan, call, candidate, fit.rejection))
      fit.patches.push_back(*patch);
  }
  if (!fit.patches.empty()) fit.rejection.clear();
  return fit;
}

Mask apply_fit(const Fit& fit, const Plan& plan, Direction direction, Point& point) {
  const Point given = point;
  Mask done = false;
  for (const FitPatch& patch : fit.patches) {
    const Mask chosen =
        plan.chooser ? plan.chooser->is_first_choice(direction, patch.candidate, given.x, given.y) : true;
    const Frequency frequency = &patch == fit.patches.data() ? Frequency::usual : Frequency::fallback;
    done |= apply_patch(patch, plan.candidates[patch.candidate].pipeline.stages_for(direction), frequency,
                        chosen, given, point);
  }
  return done;
}

}  // namespace warpsmith::projections
