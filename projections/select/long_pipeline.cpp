#include "projections/select/long_pipeline.h"

#include <algorithm>

namespace warpsmith::projections {
namespace {

constexpr int most_projections_and_grids = 8, most_working_stages = 24;

}  // namespace

bool is_long_pipeline(const Plan& plan) {
  if (plan.chooser) return false;
  const std::vector<Stage>& stages = plan.candidates.front().pipeline.stages;
  const auto count = [&](Step::Kind kind) { return std::ranges::count(stages, kind, &Stage::kind); };
  return count(Step::Kind::projection) + count(Step::Kind::grid) > most_projections_and_grids ||
         std::ranges::count(stages, false, &Stage::only_rearranges) > most_working_stages;
}

void run_long_pipeline(const std::vector<Stage>& stages, Point& point,
                       const std::function<void(std::size_t, Point&)>& run) {
  // The depth of each stack before each stage is known now, so its entries can be variables of the loop.
  using Stacks = decltype(point.stacks);
  constexpr std::size_t axes = std::tuple_size_v<Stacks>;
  std::vector<std::array<std::size_t, axes>> depths(stages.size());
  Stacks saved;
  Point probe;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    for (std::size_t axis = 0; axis < axes; ++axis) depths[i][axis] = probe.stacks[axis].size();
    if (stages[i].kind() == Step::Kind::stack) stages[i].apply(probe);
    for (std::size_t axis = 0; axis < axes; ++axis)
      saved[axis].resize(std::max(saved[axis].size(), probe.stacks[axis].size()));
  }

  Word position = 0;
  Variables variables = point.variables();
  for (std::vector<Real>& stack : saved) variables.insert(variables.end(), stack.begin(), stack.end());
  const auto run_stage = [&](int i) {
    Point trial = point;
    for (std::size_t axis = 0; axis < axes; ++axis)
      trial.stacks[axis].assign(saved[axis].begin(), saved[axis].begin() + depths[i][axis]);
    run(i, trial);
    for (std::size_t axis = 0; axis < axes; ++axis)
      std::ranges::copy(trial.stacks[axis], saved[axis].begin());
    point = {trial.x, trial.y, trial.z, trial.t, trial.failed};
  };
  Variables with_position = variables;
  with_position.emplace_back(position);
  // A rare region is compiled once, and not once for each of the points that are interleaved.
  const int count = static_cast<int>(stages.size());
  when_rarely(!is_nan(point.x), point.variables(), [&] {
    iterate(count, with_position, [&] {
      dispatch(position, count, variables, run_stage);
      position = position + 1;
      return position < count;
    });
  });
}

}  // namespace warpsmith::projections
