#include "projections/select/stage_loop.h"

#include <algorithm>
#include <map>
#include <set>

#include "emit/trace/table.h"
#include "projections/select/plan.h"

namespace warpsmith::projections {
namespace {

constexpr std::size_t most_unrolled_grid_steps = 16;
constexpr int most_rounds = 1 << 10;

std::string with_direction(const std::string& words, const Stage& stage) {
  return words + (stage.direction == Direction::forward ? '>' : '<');
}

/// What one round of the loop runs: a stage, or all from a `push` to its `pop`, since a stack cannot outlive
/// a round.
struct Round {
  int candidate;
  std::size_t first, end;
};

std::size_t end_of_round(const std::vector<Stage>& stages, std::size_t first) {
  Point probe;
  std::size_t end = first;
  const auto is_open = [&] {
    return std::ranges::any_of(probe.stacks, [](const auto& stack) { return !stack.empty(); });
  };
  do {
    if (stages[end].kind() == Step::Kind::stack) stages[end].apply(probe);
  } while (++end < stages.size() && is_open());
  return end;
}

}  // namespace

bool suits_stage_loop(const Plan& plan) {
  std::set<std::string> shapes;
  std::size_t grid_steps = 0;
  for (const Candidate& candidate : plan.candidates) {
    std::string shape;
    for (const Stage& stage : candidate.pipeline.stages) shape += with_direction(stage.family, stage);
    if (!shapes.insert(shape).second) continue;
    grid_steps += std::ranges::count(candidate.pipeline.stages, Step::Kind::grid, &Stage::kind);
  }
  return plan.chooser && grid_steps > most_unrolled_grid_steps;
}

void run_stage_loop(const Choice& choice, std::span<const std::vector<Stage>> stages, Point& point,
                    const std::function<void(int, std::size_t, Point&)>& run) {
  // The table has the start of each case's list, and then the lists of rounds, each ended by -1.
  std::vector<std::int64_t> lists(choice.candidates.size() + 1, -1);
  std::vector<Round> rounds;
  std::map<std::string, std::int64_t> known;
  for (std::size_t position = 0; position < choice.candidates.size(); ++position) {
    lists[position] = std::ssize(lists);
    const int candidate = choice.candidates[position];
    const std::vector<Stage>& own = stages[candidate];
    for (std::size_t first = 0, end = 0; first < own.size(); first = end) {
      end = end_of_round(own, first);
      std::string words;
      for (std::size_t i = first; i < end; ++i) words += with_direction(own[i].origin, own[i]);
      const auto [entry, is_new] = known.try_emplace(words, std::ssize(rounds));
      if (is_new) rounds.push_back({candidate, first, end});
      lists.push_back(entry->second);
    }
    lists.push_back(-1);
  }
  const Table table(std::move(lists));

  const Mask chosen = choice.index < choice.candidates.size();
  point.failed |= !chosen;
  // A rare region is compiled once, and not once for each of the points that are interleaved.
  when_rarely(chosen, point.variables(), [&] {
    Word entry = table.word(choice.index);
    Variables variables = point.variables();
    variables.emplace_back(entry);
    iterate(most_rounds, variables, [&] {
      const Word current = table.word(entry);
      // Each case starts from the same values, whatever an earlier one has assigned.
      Point given = point;
      Variables both = given.variables();
      std::ranges::copy(point.variables(), std::back_inserter(both));
      dispatch(current, static_cast<int>(rounds.size()), both, [&](int index) {
        Point trial = given;
        for (std::size_t i = rounds[index].first; i < rounds[index].end; ++i)
          run(rounds[index].candidate, i, trial);
        point = {trial.x, trial.y, trial.z, trial.t, trial.failed};
      });
      entry = entry + 1;
      return (current >= 0) & (table.word(entry) >= 0) & !point.failed;
    });
  });
}

}  // namespace warpsmith::projections
