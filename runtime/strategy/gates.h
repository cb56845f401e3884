// The go/no-go gates: what `warpsmith qualify` measures of an implementation, and what follows from it.
#pragma once

#include "runtime/cuda/measure.h"
#include "runtime/strategy/accuracy.h"
#include "runtime/strategy/processor.h"

namespace warpsmith::runtime {

/// Seconds.
struct Percentiles {
  double p05 = 0, p50 = 0, p95 = 0;
};

Percentiles percentiles(std::vector<double> samples);

/// Interleaved samples of native and of the candidate, on one clock.
struct Race {
  Percentiles native, candidate;

  double speedup() const { return native.p50 / candidate.p50; }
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
  /// False when forcing the implementation ended in a fallback.
  bool selected = true;
  std::vector<Errors> errors;
  /// By rising size, and then the mixtures.
  std::vector<Timing> timings;
  /// Of warm calls on a GPU.
  std::optional<std::size_t> allocations;
  std::optional<cuda::GraphNodes> graph;
};

struct Verdict {
  bool automatic = false, accelerated = false;
  std::size_t min_elements = 0;
  /// The gates that no implementation may fail, whatever its speed.
  std::vector<std::string> defects;
  /// Why it is not chosen under both policies at every size.
  std::vector<std::string> losses;

  /// Whether the verdict allows all that the row does.
  bool supports(const Qualification& row) const;
};

Verdict judge(Implementation::Role role, const Measurements& measurements);

/// The default sizes up to `largest`, and both sides of the threshold.
std::vector<std::size_t> trial_sizes(std::size_t largest, std::size_t threshold);

/// Times the implementation against native on its example, and on a GPU inspects what a warm call does. A CPU
/// uses one core.
void time_implementation(const Implementation& implementation, const Transformer& transformer,
                         Backend backend, std::span<const std::size_t> sizes, Measurements& measurements);

}  // namespace warpsmith::runtime
