#include "projections/body/body.h"

#include <algorithm>

#include "emit/trace/tracer.h"
#include "projections/body/assigned_stages.h"
#include "projections/body/tolerance.h"
#include "projections/math/economy.h"
#include "projections/select/area.h"
#include "projections/select/choice.h"
#include "projections/select/long_pipeline.h"
#include "projections/select/stage_loop.h"
#include "projections/select/tolerance.h"
#include "projections/step/hot_path.h"

namespace warpsmith::projections {
namespace {

/// One call of a plan. The same code traces the kernel and, given uniform inputs, is the reference.
class Assembly {
 public:
  Assembly(const Plan& plan, const Call& call, const Assignment& assignment)
      : plan_(plan),
        call_(call),
        fit_(assignment.fit),
        candidates_(assign(plan, call.direction, assignment)) {
    if (fit_) assign_patches(*fit_, candidates_);
    if (const std::vector<SmallShift> shifts =
            looped_ ? std::vector<SmallShift>{} : assign_shifts(candidates_);
        !shifts.empty())
      shift_path_ = std::make_shared<const ShiftPath>(
          shifts, area_of_all(plan), shift_tolerance(plan, call, fit_ ? fit_->shift_part : 0));
    shared_ = shared_around_shifts(find_shared_stages(plan, call.direction), candidates_);
  }

  std::vector<Real> run(std::span<const Real> inputs) const {
    const Columns& columns = call_.columns;
    const Real before = to_pipeline_units(plan_, call_);
    Point point{inputs[0] * before, inputs[1] * before, columns.z_in ? inputs[2] : 0, infinity, false};
    if (call_.epoch) point.t = adjustable(*call_.epoch);
    if (columns.t_in) point.t = inputs.back();

    const UseMath math(is_all_general(candidates_) ? MathLibrary::own : MathLibrary::native);
    everywhere(point);

    const Real after = 1 / caller_unit(call_, call_.direction == Direction::forward ? plan_.target_units
                                                                                    : plan_.source_units);
    std::vector<Real> outputs = {point.x * after, point.y * after};
    if (columns.z_out) outputs.push_back(point.z);
    if (columns.t_out) outputs.push_back(point.t);
    return outputs;
  }

 private:
  /// Some consecutive stages of one candidate.
  using Stretch = std::span<const AssignedStage>;

  /// The patches for whole candidates first, and the stages for the points that they leave.
  void everywhere(Point& point) const {
    if (!fit_ || fit_->patches.front().stage) return by_stages(point);
    const Point given = point;
    const Mask fitted = apply_candidate_patches(*fit_, plan_, call_.direction, point) & is_ordinary(given);
    // With candidates or a datum shift the rest is long. Compiled for each interleaved point, it would take
    // time, and the registers of a GPU.
    const auto shifts = [](const AssignedStage& each) { return each.stage.kind() == Step::Kind::geocentric; };
    redo(plan_.chooser || std::ranges::any_of(whole(), shifts) ? Frequency::rare : Frequency::fallback,
         !fitted, given, point, [&](Point& again) { by_stages(again); });
  }

  /// The hot path if some stage takes a fast path, and the steps' own formulas for the
  /// other points. A point whose first candidate fails is one of those, which keeps the retries off the hot
  /// path.
  void by_stages(Point& point) const {
    // Beside a fit the hot path serves few points, or is mostly patches.
    const bool cheapens = !fit_ && !looped_ && tracing() && is_all_general(candidates_);
    const std::optional<Leeway> leeway = cheapens ? world_leeway(plan_, call_) : std::nullopt;
    if (looped_ || !(has_fast_path() || leeway)) return by_own_formulas(point);
    const Point given = point;
    const Mask done = leeway ? by_cheaper_hot_path(*leeway, point) : by_hot_path(point);
    redo(Frequency::rare, !(done & is_ordinary(given)), given, point,
         [&](Point& slow) { by_own_formulas(slow); });
  }

  Mask by_cheaper_hot_path(const Leeway& leeway, Point& point) const {
    const Mask inside = lies_in(leeway.boxes.front(), point);
    return inside & emit::economized({point.x, point.y, point.z, point.t}, leeway, [&] {
             const Mask done = by_hot_path(point);
             if (!call_.columns.z_out) point.z = 0;
             return done;
           });
  }

  /// Returns where it has succeeded.
  Mask by_hot_path(Point& point) const {
    HotPath path(point);
    if (plan_.chooser) {
      by_hot_path(head(), path);
      const Choice choice = plan_.chooser->first_choice(call_.direction, point);
      path.branch(std::bind_front(&Choice::apply, &choice),
                  [&](int candidate, HotPath& each) { by_hot_path(middle(candidate), each); });
      by_hot_path(tail(), path);
    } else {
      by_hot_path(whole(), path);
    }
    const Mask done = path.finish();
    point = path.point;
    return done;
  }

  void by_own_formulas(Point& point) const {
    screened(point, [&] {
      if (!plan_.chooser) return looped_ && tracing() ? by_loop(point) : by_steps(whole(), point);
      plan_.chooser->apply(call_.direction, point, [&](const Choice& choice, Point& trial) {
        by_steps(head(), trial);
        by_choice(choice, trial);
        by_steps(tail(), trial);
      });
    });
  }

  void by_loop(Point& point) const {
    run_long_pipeline(plan_.candidates.front().pipeline.stages_for(call_.direction), point,
                      [&](std::size_t position, Point& each) { whole()[position].apply(each); });
  }

  /// The stages that the candidates do not share.
  void by_choice(const Choice& choice, Point& point) const {
    if (!looped_ || !choice.index.is_varying()) {
      return choice.apply(point, {}, [&](int candidate, Point& each) { by_steps(middle(candidate), each); });
    }
    std::vector<std::vector<Stage>> stages(candidates_.size());
    for (int candidate = 0; candidate < std::ssize(stages); ++candidate) {
      for (const AssignedStage& each : middle(candidate)) stages[candidate].push_back(each.stage);
    }
    run_stage_loop(choice, stages, point, [&](int candidate, std::size_t position, Point& each) {
      middle(candidate)[position].apply(each);
    });
  }

  /// Whether z and t are such that a fast path may carry them along without looking.
  static Mask is_ordinary(const Point& point) { return (abs(point.z) < 1e10) & !is_nan(point.t); }

  /// Where the condition holds, replaces `point` by what `transform` makes of `given`.
  static void redo(Frequency frequency, const Mask& condition, const Point& given, Point& point,
                   const std::function<void(Point&)>& transform) {
    region(frequency, condition, point.variables(), [&] { transform(point = given); });
  }

  bool has_fast_path() const {
    return std::ranges::any_of(candidates_, [](const auto& stages) {
      return std::ranges::any_of(stages, &AssignedStage::takes_fast_path);
    });
  }

  void by_hot_path(Stretch stretch, HotPath& path) const {
    for (auto each = stretch.begin(); each != stretch.end(); ++each) {
      const UseMath math(each->library());
      if (each->shift) {
        shift_path_->apply(*each->shift, path);
        each += static_cast<std::ptrdiff_t>(each->shift->stage_count()) - 1;
      } else if (each->patch) {
        by_patch(*each->patch, each->stage, path);
      } else {
        each->general ? path.apply(each->stage) : path.apply_step(each->stage);
      }
    }
  }

  /// A projection by its patch, and outside that by its general strategy.
  void by_patch(const FitPatch& patch, const Stage& stage, HotPath& path) const {
    Point& point = path.point;
    HotPath outside({point.x, point.y, point.z, point.t, false});
    Mask done = apply_patch(patch, {stage}, true, spare_metres(patch.tolerance, patch.error), point);
    // Outside the patch, the map might magnify what a rough datum shift has left, so the point starts again.
    const bool goes_on = fit_->shift_part == 0 || stage.direction == Direction::inverse;
    region(Frequency::fallback, goes_on & !done, {point.x, point.y, done}, [&] {
      outside.apply(stage);
      done = outside.finish();
      point.x = outside.point.x;
      point.y = outside.point.y;
    });
    path.require(done);
    path.assume_finite();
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

  static void by_steps(Stretch stretch, Point& point) {
    for (const AssignedStage& each : stretch) each.apply(point);
    point.stacks = {};
  }

  Stretch whole() const { return candidates_.front(); }
  Stretch head() const { return whole().first(shared_.head); }
  Stretch middle(int candidate) const {
    const Stretch stages = candidates_[candidate];
    return stages.subspan(shared_.head, stages.size() - shared_.head - shared_.tail);
  }
  Stretch tail() const { return whole().last(shared_.tail); }

  const Plan& plan_;
  const Call call_;
  const std::shared_ptr<const Fit> fit_;
  const bool looped_ = suits_stage_loop(plan_) || is_long_pipeline(plan_);
  AssignedStages candidates_;
  SharedStages shared_;
  std::shared_ptr<const ShiftPath> shift_path_;
};

}  // namespace

PointFunction make_function(const Plan& plan, const Call& call, const Assignment& assignment) {
  return [assembly = Assembly(plan, call, assignment)](std::span<const Real> inputs) {
    return assembly.run(inputs);
  };
}

Body trace_body(const Plan& plan, const Call& call, const Assignment& assignment) {
  return trace(call.columns.input_count(), make_function(plan, call, assignment), assignment.format);
}

PointFunction make_reference(const Plan& plan, const Call& call) {
  return [assembly = Assembly(plan, call, {})](std::span<const Real> inputs) {
    const Untraced untraced;
    return assembly.run(inputs);
  };
}

}  // namespace warpsmith::projections
