// The go/no-go gates: what `warpsmith qualify` measures of a strategy, and what follows from it.
#pragma once

#include "tools/measure/accuracy.h"
#include "tools/measure/timing.h"

namespace warpsmith::measure {

/// Interleaved samples of the baseline and of the candidate, on one clock.
struct Race {
  Percentiles baseline, candidate;

  double speedup() const { return baseline.p50 / candidate.p50; }
};

inline constexpr int repeat_count = 3;
using Repeats = std::array<Race, repeat_count>;

struct Timing {
  std::size_t size = 0;
  /// The share of the points that lie outside the guard or the fit.
  double cold_share = 0;
  int samples = 0;  ///< For each contender in each repeat.
  Repeats wall;
  std::optional<Repeats> device;
};

struct Measurements {
  /// What the strategy races against: "native" or "general".
  std::string baseline = "native";
  /// False when forcing the strategy ended in a fallback.
  bool selected = true;
  std::vector<Errors> errors;
  /// By rising size, and then the mixtures.
  std::vector<Timing> timings;
  /// Of warm calls on a GPU.
  std::optional<std::size_t> allocations;
  std::optional<GraphNodes> graph;
};

struct Verdict {
  bool automatic = false, accelerated = false;
  std::size_t min_elements = 0;
  /// The gates that no strategy may fail, whatever its speed.
  std::vector<std::string> defects;
  /// Why it is not chosen under both policies at every size.
  std::vector<std::string> losses;

  /// Whether the verdict allows all that the row does.
  bool supports(const Qualification& row) const;
};

Verdict judge(StrategyKind kind, const Measurements& measurements);

/// The default sizes up to `largest`, and both sides of the threshold.
std::vector<std::size_t> trial_sizes(std::size_t largest, std::size_t threshold);

/// Times the strategy against the baseline on its typical job, and on a GPU inspects what a warm call does. A
/// CPU uses one core.
void time_strategy(const StrategyInfo& strategy, const Transformer& transformer, Backend backend,
                   std::span<const std::size_t> sizes, Measurements& measurements);

}  // namespace warpsmith::measure
