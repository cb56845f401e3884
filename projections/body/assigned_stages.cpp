#include "projections/body/assigned_stages.h"

#include <algorithm>

namespace warpsmith::projections {

bool is_all_general(const AssignedStages& candidates) {
  for (const auto& stages : candidates) {
    if (!std::ranges::all_of(stages, &AssignedStage::general)) return false;
  }
  return true;
}

AssignedStages assign(const Plan& plan, Direction direction, const Assignment& assignment) {
  AssignedStages candidates(plan.candidates.size());
  bool decided_general = !assignment.stages.empty();
  for (std::size_t c = 0; c < candidates.size(); ++c) {
    for (Stage& stage : plan.candidates[c].pipeline.stages_for(direction)) {
      const Strategy* strategy =
          assignment.stages.empty() ? nullptr : assignment.stages[c][candidates[c].size()];
      if (strategy) stage.step = strategy->step_for(stage);
      candidates[c].push_back({std::move(stage), strategy && strategy->kind == Strategy::Kind::general});
      const AssignedStage& added = candidates[c].back();
      decided_general &= added.general || !added.stage.has_strategies();
    }
  }
  // A stage that has no decision of its own follows the others, so that a general body calls no native
  // function.
  if (decided_general) {
    for (auto& stages : candidates) {
      for (AssignedStage& each : stages) each.general = true;
    }
  }
  return candidates;
}

void assign_patches(const Fit& fit, AssignedStages& candidates) {
  for (const FitPatch& patch : fit.patches) {
    if (!patch.stage) continue;
    const bool is_last = candidates.front()[*patch.stage].stage.direction == Direction::forward;
    const std::size_t after = candidates.front().size() - *patch.stage;
    for (auto& stages : candidates) stages[is_last ? stages.size() - after : *patch.stage].patch = &patch;
  }
}

std::vector<SmallShift> assign_shifts(AssignedStages& candidates) {
  std::vector<SmallShift> shifts;
  for (auto& assigned : candidates) {
    std::vector<Stage> later;
    for (auto each = assigned.rbegin(); each != assigned.rend() && each->general; ++each) {
      if (each->stage.kind() == Step::Kind::projection && !each->patch) break;
      later.insert(later.begin(), each->stage);
      each->shift = SmallShift::at_start_of(later);
      if (each->shift) shifts.push_back(*each->shift);
    }
  }
  return shifts;
}

SharedStages shared_around_shifts(SharedStages shared, const AssignedStages& candidates) {
  for (const auto& stages : candidates) {
    for (std::size_t i = 0; i < stages.size(); ++i) {
      if (!stages[i].shift) continue;
      const std::size_t end = i + stages[i].shift->stage_count(), after = stages.size() - end;
      if (i < shared.head && shared.head < end) shared.head = i;
      if (after < shared.tail && shared.tail < stages.size() - i) shared.tail = after;
    }
  }
  return shared;
}

}  // namespace warpsmith::projections
