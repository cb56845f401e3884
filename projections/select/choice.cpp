#include "projections/select/choice.h"

#include <algorithm>

#include "projections/select/plan.h"

namespace warpsmith::projections {

void Choice::apply(Point& point, Variables others, const std::function<void(int, Point&)>& run) const {
  // The cases read one point and assign another, so that each sees the constants that the first had, and a
  // coordinate that none of them reads is dead code.
  Point given = point;
  point = {unspecified(), unspecified(), given.z, given.t, true};
  if (candidates.empty()) return;
  for (Point* each : {&given, &point}) std::ranges::copy(each->variables(), std::back_inserter(others));
  dispatch(
      index, static_cast<int>(candidates.size()), others,
      [&](int position) {
        Point trial = given;
        run(candidates[position], trial);
        point = {trial.x, trial.y, trial.z, trial.t, trial.failed};
      },
      usual);
}

SharedStages find_shared_stages(const Plan& plan, Direction direction) {
  using Stages = std::vector<Stage>;
  std::vector<Stages> candidates;
  candidates.reserve(plan.candidates.size());
  for (const Candidate& each : plan.candidates) candidates.push_back(each.pipeline.stages_for(direction));
  const auto is_shared = [&](const auto& pick) {
    const Stage& first = pick(candidates.front());
    // What is pushed must be popped within the same case.
    if (first.kind() == Step::Kind::stack) return false;
    return std::ranges::all_of(candidates, [&](const Stages& stages) {
      return pick(stages).origin == first.origin && pick(stages).direction == first.direction;
    });
  };
  const std::size_t fewest = std::ranges::min_element(candidates, {}, &Stages::size)->size();
  SharedStages shared;
  const auto after_head = [&](const Stages& stages) -> const Stage& { return stages[shared.head]; };
  const auto before_tail = [&](const Stages& stages) -> const Stage& { return stages.rbegin()[shared.tail]; };
  while (shared.head < fewest && is_shared(after_head)) ++shared.head;
  while (shared.head + shared.tail < fewest && is_shared(before_tail)) ++shared.tail;
  return shared;
}

}  // namespace warpsmith::projections
