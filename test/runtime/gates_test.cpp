// Verdicts from made-up measurements.
#include "tools/measure/gates.h"

#include <gtest/gtest.h>

#include <cmath>

namespace warpsmith::measure {
namespace {

using Kind = StrategyKind;

/// The baseline takes 5 µs and 1 ns a point.
Timing timing(std::size_t size, std::array<double, 3> speedups, double cold_share = 0) {
  Timing result{size, cold_share};
  const double seconds = 5e-6 + 1e-9 * static_cast<double>(size);
  for (int i = 0; i < 3; ++i) result.wall[i] = {{.p50 = seconds}, {.p50 = seconds / speedups[i]}};
  return result;
}

constexpr std::array<double, 3> faster = {1.2, 1.06, 1.2}, even = {1, 1, 1}, slower = {0.9, 0.96, 0.9};

TEST(Gates, AGuardedStrategyIsChosenFromTheSizeOnWhichItAlwaysWins) {
  const Verdict verdict = judge(Kind::guarded, {.timings = {timing(1, faster), timing(100, {1.2, 1.04, 1.2}),
                                                            timing(1000, faster), timing(100'000, faster)}});
  EXPECT_TRUE(verdict.automatic && verdict.accelerated);
  EXPECT_EQ(verdict.min_elements, 1000U);
  EXPECT_TRUE(verdict.supports({.automatic = true, .min_elements = 1000}));
  EXPECT_FALSE(verdict.supports({.automatic = true, .min_elements = 999}));
}

TEST(Gates, AGuardedStrategyMustWinOnBothClocksAtTheLargestSize) {
  Timing largest = timing(100'000, faster);
  largest.device = timing(100'000, even).wall;
  const Verdict verdict = judge(Kind::guarded, {.timings = {timing(1, faster), largest}});
  EXPECT_FALSE(verdict.automatic || verdict.accelerated);
  EXPECT_EQ(verdict.losses, std::vector<std::string>{"1.00 times the baseline's speed at size 100000"});
}

TEST(Gates, AGuardedStrategyDisplacesTheDefaultAtAllSizesOrNone) {
  const auto verdict = [](std::array<double, 3> small, std::array<double, 3> large) {
    return judge(Kind::guarded,
                 {.baseline = "general", .timings = {timing(100'000, small), timing(200'000, large)}});
  };
  EXPECT_TRUE(verdict(even, faster).automatic);
  EXPECT_EQ(verdict(even, faster).min_elements, 1U);
  EXPECT_FALSE(verdict(slower, faster).automatic);
  EXPECT_TRUE(verdict(slower, faster).accelerated);
  EXPECT_FALSE(verdict(faster, even).accelerated);
}

TEST(Gates, LosingOnColdPointsLeavesOnlyTheExplicitPolicy) {
  for (const Kind kind : {Kind::guarded, Kind::fitted}) {
    const Verdict verdict = judge(kind, {.timings = {timing(100'000, faster), timing(100'000, slower, 0.1)}});
    EXPECT_TRUE(verdict.accelerated);
    EXPECT_FALSE(verdict.automatic);
  }
}

TEST(Gates, TheDefaultNeedOnlyNotBeSlower) {
  const Verdict kept = judge(Kind::general, {.timings = {timing(1, slower), timing(100'000, even)}});
  EXPECT_TRUE(kept.automatic && kept.accelerated);
  EXPECT_EQ(kept.min_elements, 1U);
  const Verdict lost = judge(Kind::general, {.timings = {timing(100'000, slower), timing(200'000, faster)}});
  EXPECT_FALSE(lost.automatic || lost.accelerated);
}

TEST(Gates, NoSpeedMakesUpForADefect) {
  const Measurements flawed[] = {{.selected = false},
                                 {.errors = {{.inputs = "edge", .violations = 1}}},
                                 {.errors = {{.from_proj = 1e-5, .native_from_proj = 1e-9}}},
                                 {.allocations = 1},
                                 {.graph = GraphNodes{.kernels = 1, .copies = 1}}};
  for (Measurements measurements : flawed) {
    measurements.timings = {timing(100'000, faster)};
    const Verdict verdict = judge(Kind::guarded, measurements);
    EXPECT_EQ(verdict.defects.size(), 1U);
    EXPECT_FALSE(verdict.automatic || verdict.accelerated);
  }
}

TEST(Gates, SizesAndPercentiles) {
  EXPECT_EQ(trial_sizes(500, 128), (std::vector<std::size_t>{1, 10, 100, 127, 128, 500}));
  EXPECT_EQ(trial_sizes(10, 0), (std::vector<std::size_t>{1, 10}));
  const Percentiles result = percentiles({30, 10, 20});
  EXPECT_DOUBLE_EQ(result.p05, 11);
  EXPECT_DOUBLE_EQ(result.p50, 20);
  EXPECT_DOUBLE_EQ(result.p95, 29);
}

TEST(Gates, DistancesAreInMetresAndNoticeAChangeOfKind) {
  const Points a = {{179.5, NAN, HUGE_VAL, 0}, {60, NAN, HUGE_VAL, 0}},
               b = {{-179.5, NAN, 1, NAN}, {60, NAN, 1, NAN}};
  const std::vector<double> arcs = distances(a, b, true);
  EXPECT_NEAR(arcs[0], 55'850.54, 0.01);
  EXPECT_EQ(arcs[1], 0);
  EXPECT_EQ(arcs[2], HUGE_VAL);
  EXPECT_EQ(arcs[3], HUGE_VAL);
  EXPECT_EQ(distances(a, b, false)[0], 359);
}

}  // namespace
}  // namespace warpsmith::measure
