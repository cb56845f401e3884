// From measurements to a verdict.
#include "tools/measure/gates.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warpsmith::measure {
namespace {

constexpr double required_speedup = 1.05;
/// Less than this share, or than this time, is within the noise of one call.
constexpr double tolerated_slowdown = 1.03, tolerated_seconds = 2e-6;
/// The agreement with PROJ that the whole project promises.
constexpr double proj_tolerance = 1e-6;

bool wins(const Repeats& repeats) {
  return std::ranges::all_of(repeats, [](const Race& race) { return race.speedup() >= required_speedup; });
}

bool loses(const Repeats& repeats) {
  return std::ranges::all_of(repeats, [](const Race& race) {
    return race.candidate.p50 >
           std::max(race.baseline.p50 * tolerated_slowdown, race.baseline.p50 + tolerated_seconds);
  });
}

bool wins(const Timing& timing) { return wins(timing.wall) && (!timing.device || wins(*timing.device)); }
bool loses(const Timing& timing) { return loses(timing.wall) || (timing.device && loses(*timing.device)); }

std::string describe(const Timing& timing) {
  double least = timing.wall[0].speedup();
  for (const Repeats& repeats : {timing.wall, timing.device.value_or(timing.wall)}) {
    for (const Race& race : repeats) least = std::min(least, race.speedup());
  }
  return fmt::format(
      "{:.2f} times the baseline's speed at size {}{}", least, timing.size,
      timing.cold_share > 0 ? fmt::format(" with {:.0f}% cold points", 100 * timing.cold_share) : "");
}

std::vector<std::string> defects_of(const Measurements& measurements) {
  std::vector<std::string> defects;
  if (!measurements.selected) defects.emplace_back("it fell back although it was forced");
  for (const Errors& errors : measurements.errors) {
    if (errors.violations > 0) {
      defects.push_back(fmt::format("{} of the {} points break its error contract, first ({}, {})",
                                    errors.violations, errors.inputs, errors.first_x, errors.first_y));
    }
    if (errors.from_proj && *errors.from_proj > *errors.native_from_proj + proj_tolerance) {
      defects.push_back(fmt::format("it is {:.2g} m from PROJ, and native {:.2g} m", *errors.from_proj,
                                    *errors.native_from_proj));
    }
  }
  if (measurements.allocations.value_or(0) > 0) {
    defects.push_back(fmt::format("warm calls made {} allocations", *measurements.allocations));
  }
  if (measurements.graph && *measurements.graph != GraphNodes{.kernels = 1}) {
    defects.emplace_back("a captured call is not exactly one kernel");
  }
  return defects;
}

/// A guarded strategy must earn its place. Against native, it is chosen from the size on which it always
/// wins.
void judge_against_native(const std::vector<Timing>& timings, Verdict& verdict) {
  bool safe_when_cold = true;
  const Timing* last_loss = nullptr;
  for (const Timing& timing : timings) {
    if (timing.cold_share > 0) {
      if (!loses(timing)) continue;
      if (safe_when_cold) verdict.losses.push_back(describe(timing));
      safe_when_cold = false;
    } else if (!wins(timing)) {
      last_loss = &timing;
      verdict.accelerated = false;
    } else if (!verdict.accelerated) {
      verdict.accelerated = true;
      verdict.min_elements = timing.size;
    }
  }
  if (last_loss) verdict.losses.insert(verdict.losses.begin(), describe(*last_loss));
  verdict.automatic = verdict.accelerated && safe_when_cold;
}

/// The general and fitted strategies give the same bits on every processor, which is worth having at no gain
/// in speed. A threshold would make those bits depend on the size of a call, so they are on at all sizes or
/// none.
void judge_default(const std::vector<Timing>& timings, Verdict& verdict) {
  verdict.automatic = verdict.accelerated = !timings.empty();
  verdict.min_elements = 1;
  for (const Timing& timing : timings) {
    if (!loses(timing)) continue;
    verdict.losses.push_back(describe(timing));
    verdict.automatic = false;
    if (timing.cold_share == 0) verdict.accelerated = false;
  }
}

/// For the same reason a guarded strategy displaces the default at all sizes or none. It must win at the
/// largest, and for `auto` also lose nowhere.
void judge_against_default(const std::vector<Timing>& timings, Verdict& verdict) {
  judge_against_native(timings, verdict);
  verdict.automatic &= std::ranges::none_of(timings, [](const Timing& timing) { return loses(timing); });
  verdict.min_elements = 1;
  if (verdict.automatic) verdict.losses.clear();
}

}  // namespace

bool Verdict::supports(const Qualification& row) const {
  return (!row.accelerated || accelerated) &&
         (!row.automatic || (automatic && min_elements <= row.min_elements));
}

Verdict judge(StrategyKind kind, const Measurements& measurements) {
  Verdict verdict{.defects = defects_of(measurements)};
  if (kind != StrategyKind::guarded) {
    judge_default(measurements.timings, verdict);
  } else if (measurements.baseline == "native") {
    judge_against_native(measurements.timings, verdict);
  } else {
    judge_against_default(measurements.timings, verdict);
  }
  if (!verdict.defects.empty()) verdict.automatic = verdict.accelerated = false;
  if (!verdict.automatic) verdict.min_elements = 0;
  return verdict;
}

std::vector<std::size_t> trial_sizes(std::size_t largest, std::size_t threshold) {
  std::vector<std::size_t> sizes = {1,       10,        100,     1000,          10'000,
                                    100'000, 1'000'000, largest, threshold - 1, threshold};
  std::erase_if(sizes, [&](std::size_t size) { return size == 0 || size > largest; });
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

}  // namespace warpsmith::measure
