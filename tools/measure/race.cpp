// Races a strategy against its baseline through the public calls.
#include <algorithm>

#include "tools/measure/gates.h"

namespace warpsmith::measure {
namespace {

/// Timed inputs repeat with this period, which is too long for a branch predictor to learn.
constexpr std::size_t period = 1 << 16;
constexpr std::size_t mixture_size = 1'000'000;
/// A repeat takes 31 samples of each contender, or as many as fit in this time.
constexpr int max_samples = 31;
constexpr double seconds_per_repeat = 0.03;

Race race(const std::array<Call, 2>& calls, int samples, const std::function<double(const Call&)>& clock) {
  std::array<std::vector<double>, 2> seconds;
  for (int sample = 0; sample < samples; ++sample) {
    // They take turns at going first.
    for (const int turn : {sample % 2, 1 - sample % 2}) seconds[turn].push_back(clock(calls[turn]));
  }
  return {percentiles(seconds[0]), percentiles(seconds[1])};
}

}  // namespace

void time_strategy(const StrategyInfo& strategy, const Transformer& transformer, Backend backend,
                   std::span<const std::size_t> sizes, Measurements& measurements) {
  const TypicalJob& job = strategy.typical_job;
  const TransformOptions baseline{
      .direction = job.direction, .strategy = measurements.baseline, .backend = backend, .threads = 1};
  TransformOptions candidate = baseline;
  candidate.strategy = strategy.implementation_id;
  Track track(backend, sizes.back());
  const auto& stream = track.stream();

  const auto time = [&](std::size_t size, double cold_share) {
    const std::array<Call, 2> calls = {track.transform(transformer, baseline, size),
                                       track.transform(transformer, candidate, size)};
    const auto wall = [&](const Call& call) { return track.wall_seconds(call); };
    // The first pair of calls warms up, and the second shows how many samples there is time for.
    double pair = wall(calls[0]) + wall(calls[1]);
    if (pair < seconds_per_repeat || measurements.timings.empty()) pair = wall(calls[0]) + wall(calls[1]);
    Timing timing{size, cold_share,
                  static_cast<int>(std::clamp<double>(seconds_per_repeat / pair, 1, max_samples))};
    if (stream) timing.device.emplace();
    for (int repeat = 0; repeat < repeat_count; ++repeat) {
      timing.wall[repeat] = race(calls, timing.samples, wall);
      if (!stream) continue;
      (*timing.device)[repeat] =
          race(calls, timing.samples, [&](const Call& call) { return time_on_device(*stream, call); });
    }
    measurements.timings.push_back(timing);
  };

  const auto inputs_in = [&](const Bounds& box) {
    return inputs_at(transformer, job.direction, scatter(box, std::min(period, sizes.back()), 4));
  };
  const Points hot = inputs_in(job.box);
  track.load(hot);
  for (const std::size_t size : sizes) time(size, 0);

  if (strategy.kind != StrategyKind::general) {
    const Points cold = inputs_in(job.cold_box);
    const std::size_t size = stream ? sizes.back() : std::min(sizes.back(), mixture_size);
    for (const double share : {0.1, 0.5, 1.0}) {
      track.load(mix(hot, cold, share));
      time(size, share);
    }
  }

  if (!stream) return;
  const Call call = track.transform(transformer, candidate, sizes.back());
  const std::size_t before = allocation_count();
  for (int i = 0; i < repeat_count; ++i) track.wall_seconds(call);
  measurements.allocations = allocation_count() - before;
  measurements.graph = capture_graph(*stream, call, 1);
}

}  // namespace warpsmith::measure
