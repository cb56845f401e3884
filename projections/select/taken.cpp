#include "projections/select/taken.h"

#include "emit/trace/table.h"
#include "projections/select/stage_loop.h"

namespace warpsmith::projections {

Real candidate_taken(const Plan& plan, const Call& call, std::span<const Real> inputs) {
  const UseMath math(MathLibrary::own);
  const Real unit = to_pipeline_units(plan, call);
  Point point{inputs[0] * unit, inputs[1] * unit, call.columns.z_in ? inputs[2] : 0, infinity, false};
  if (call.epoch) point.t = Real::uniform(*call.epoch);
  if (call.columns.t_in) point.t = inputs.back();
  const Mask usable = is_finite(point.x) & is_finite(point.y) & is_finite(point.z) & !is_nan(point.t);

  // The answer comes back in place of z.
  const auto run = [&](int candidate, Point& each) {
    for (const Stage& stage : plan.candidates[candidate].pipeline.stages_for(call.direction))
      stage.apply(each);
    each.z = Real::uniform(candidate);
  };
  if (plan.chooser) {
    plan.chooser->apply(call.direction, point, [&](const Choice& choice, Point& trial) {
      if (!choice.index.is_varying() || !suits_stage_loop(plan)) return choice.apply(trial, {}, run);
      std::vector<std::vector<Stage>> stages;
      stages.reserve(plan.candidates.size());
      for (const Candidate& each : plan.candidates)
        stages.push_back(each.pipeline.stages_for(call.direction));
      run_stage_loop(choice, stages, trial,
                     [&](int candidate, std::size_t i, Point& each) { stages[candidate][i].apply(each); });
      trial.z =
          Table(std::vector<double>(choice.candidates.begin(), choice.candidates.end())).real(choice.index);
    });
  } else {
    run(0, point);
  }
  return select(usable & !point.failed & is_finite(point.x) & is_finite(point.y), point.z, Real(-1));
}

}  // namespace warpsmith::projections
