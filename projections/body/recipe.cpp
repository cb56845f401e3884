#include "projections/body/recipe.h"

#include <algorithm>

#include "emit/trace/tracer.h"
#include "projections/fit/fit.h"
#include "projections/general/hot_path.h"

namespace warpsmith::projections {
namespace {

/// The size of the caller's unit in that of a pipeline's end.
Real unit_of(const Call& call, Units end) {
  if (end == Units::radians && !call.radians) return degree;
  return end == Units::degrees && call.radians ? 1 / degree : 1;
}

/// One call of a plan. The same code traces the kernel and, given uniform inputs, is the reference.
class Assembly {
 public:
  Assembly(const Plan& plan, const Call& call, const Recipe& recipe)
      : plan_(plan), call_(call), recipe_(recipe) {}

  std::vector<Real> run(std::span<const Real> inputs) const {
    const Columns& columns = call_.columns;
    const Real before = to_pipeline_units(plan_, call_);
    Point point{inputs[0] * before, inputs[1] * before, columns.z_in ? inputs[2] : 0, infinity, false};
    if (call_.epoch) point.t = Real::uniform(*call_.epoch);
    if (columns.t_in) point.t = inputs.back();

    const UseMath math(all_general_ ? MathLibrary::own : MathLibrary::native);
    everywhere(point);

    const Real after =
        1 / unit_of(call_, call_.direction == Direction::forward ? plan_.target_units : plan_.source_units);
    std::vector<Real> outputs = {point.x * after, point.y * after};
    if (columns.z_out) outputs.push_back(point.z);
    if (columns.t_out) outputs.push_back(point.t);
    return outputs;
  }

 private:
  /// Some consecutive stages of one candidate.
  struct Stretch {
    int candidate;
    std::size_t first, last;
  };

  /// The fits first, and the rest for the points that they leave.
  void everywhere(Point& point) const {
    if (!recipe_.fit) return without_fits(point);
    const Point given = point;
    const Mask fitted = apply_fit(*recipe_.fit, plan_, call_.direction, point) & is_ordinary(given);
    // With many candidates the rest is long, and is better compiled once than once for each interleaved
    // point.
    redo(plan_.chooser ? Frequency::rare : Frequency::fallback, !fitted, given, point,
         [&](Point& again) { without_fits(again); });
  }

  /// The hot path where the recipe asks for one and it gains something, and the steps' own formulas for the
  /// other points. A point whose first candidate fails is one of those, which keeps the retries off the hot
  /// path.
  void without_fits(Point& point) const {
    if (!gains()) return by_own_formulas(point);
    const Point given = point;
    HotPath path(given);
    if (plan_.chooser) {
      by_hot_path(head(), path);
      path.branch(plan_.chooser->first_choice(call_.direction, given),
                  [&](int candidate, HotPath& each) { by_hot_path(middle(candidate), each); });
      by_hot_path(tail(), path);
    } else {
      by_hot_path(whole(), path);
    }
    const Mask done = path.finish() & is_ordinary(given);
    redo(Frequency::rare, !done, given, point = path.point, [&](Point& slow) { by_own_formulas(slow); });
  }

  void by_own_formulas(Point& point) const {
    screened(point, [&] {
      if (!plan_.chooser) return by_steps(whole(), point);
      plan_.chooser->apply(call_.direction, point, [&](const Choice& choice, Point& trial) {
        by_steps(head(), trial);
        choice.apply(trial, {}, [&](int candidate, Point& each) { by_steps(middle(candidate), each); });
        by_steps(tail(), trial);
      });
    });
  }

  /// Whether z and t are such that a fast path may carry them along without looking.
  static Mask is_ordinary(const Point& point) { return (abs(point.z) < 1e10) & !is_nan(point.t); }

  /// Where the condition holds, replaces `point` by what `transform` makes of `given`.
  static void redo(Frequency frequency, const Mask& condition, const Point& given, Point& point,
                   const std::function<void(Point&)>& transform) {
    region(frequency, condition, point.variables(), [&] { transform(point = given); });
  }

  bool gains() const {
    for (int candidate = 0; candidate < std::ssize(stages_); ++candidate) {
      for (std::size_t i = 0; i < stages_[candidate].size(); ++i) {
        if (recipe_of(candidate, i).general && HotPath::specializes(stages_[candidate][i])) return true;
      }
    }
    return false;
  }

  void by_hot_path(const Stretch& stretch, HotPath& path) const {
    for (std::size_t i = stretch.first; i < stretch.last; ++i) {
      const Stage& stage = stages_[stretch.candidate][i];
      const bool general = recipe_of(stretch.candidate, i).general;
      const UseMath math(library_of(stretch.candidate, i));
      general || !has_variants(stage) ? path.apply(stage) : path.apply_step(stage);
    }
  }

  /// Wraps a transformation in PROJ's conventions for bad points.
  void screened(Point& point, const std::function<void()>& transform) const {
    const Mask has_nan = is_nan(point.x) | is_nan(point.y) | is_nan(point.z) | is_nan(point.t);
    const Mask finite = is_finite(point.x) & is_finite(point.y) & is_finite(point.z);
    transform();
    Mask good = finite & !has_nan & !point.failed & is_finite(point.x) & is_finite(point.y);
    if (call_.columns.z_out) good &= is_finite(point.z);
    const Real marker = select(has_nan, not_a_number, infinity);
    for (Real* component : {&point.x, &point.y, &point.z, &point.t})
      *component = select(good, *component, marker);
  }

  /// Each stage by its step's own formulas, or by their substitute.
  void by_steps(const Stretch& stretch, Point& point) const {
    for (std::size_t i = stretch.first; i < stretch.last; ++i) {
      const UseMath math(library_of(stretch.candidate, i));
      stages_[stretch.candidate][i].apply(point);
    }
    point.stacks = {};
  }

  StageRecipe recipe_of(int candidate, std::size_t stage) const {
    return recipe_.stages.empty() ? StageRecipe{} : recipe_.stages[candidate][stage];
  }

  Stretch whole() const { return {0, 0, stages_[0].size()}; }
  Stretch head() const { return {0, 0, shared_.head}; }
  Stretch middle(int candidate) const {
    return {candidate, shared_.head, stages_[candidate].size() - shared_.tail};
  }
  Stretch tail() const { return {0, stages_[0].size() - shared_.tail, stages_[0].size()}; }

  std::vector<std::vector<Stage>> list_stages() const {
    std::vector<std::vector<Stage>> all;
    for (int candidate = 0; candidate < std::ssize(plan_.candidates); ++candidate) {
      auto& stages = all.emplace_back(plan_.candidates[candidate].pipeline.stages_for(call_.direction));
      for (std::size_t i = 0; i < stages.size(); ++i) {
        if (auto substitute = recipe_of(candidate, i).substitute) stages[i].step = std::move(substitute);
      }
    }
    return all;
  }

  /// A stage that has no decision of its own follows the others, so that a general kernel calls no native
  /// function at all.
  MathLibrary library_of(int candidate, std::size_t stage) const {
    return all_general_ || recipe_of(candidate, stage).general ? MathLibrary::own : MathLibrary::native;
  }

  bool is_all_general() const {
    bool any = false;
    for (int candidate = 0; candidate < std::ssize(recipe_.stages); ++candidate) {
      const std::vector<Stage>& stages = stages_[candidate];
      for (std::size_t i = 0; i < stages.size(); ++i) {
        if (has_variants(stages[i]) && !recipe_of(candidate, i).general) return false;
        any |= recipe_of(candidate, i).general;
      }
    }
    return any;
  }

  const Plan& plan_;
  const Call& call_;
  const Recipe& recipe_;
  /// Of each candidate, with their substitutes.
  const std::vector<std::vector<Stage>> stages_ = list_stages();
  const SharedStages shared_ = find_shared_stages(stages_);
  const bool all_general_ = is_all_general();
};

}  // namespace

bool has_variants(const Stage& stage) {
  return stage.family == "cart" || dynamic_cast<const ProjectionStep*>(stage.step.get());
}

Real to_pipeline_units(const Plan& plan, const Call& call) {
  return unit_of(call, call.direction == Direction::forward ? plan.source_units : plan.target_units);
}

Body trace_body(const Plan& plan, const Call& call, const Recipe& recipe) {
  const Assembly assembly(plan, call, recipe);
  return trace(
      call.columns.input_count(), [&](std::span<const Real> inputs) { return assembly.run(inputs); },
      recipe.format);
}

PointFunction make_reference(const Plan& plan, const Call& call) {
  static const Recipe native;
  return [assembly = Assembly(plan, call, native)](std::span<const Real> inputs) {
    const Untraced untraced;
    return assembly.run(inputs);
  };
}

}  // namespace warpsmith::projections
