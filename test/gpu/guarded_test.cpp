// The guarded strategies and the gates on a real GPU.
#include <gtest/gtest.h>

#include "test/support/guarded_checks.h"
#include "tools/measure/gates.h"

namespace warpsmith::test {
namespace {

TEST(FixedPoint, MeetsItsBound) {
  check_fixed_point(
      [](const emit::Body& body, const Columns& inputs) { return run_on_device(body, inputs); });
}

TEST(FixedPoint, KeepsTheHeightsOfADatumShift) { check_helmert_height(Backend::cuda); }

using GuardedStrategy = testing::TestWithParam<std::string>;

TEST_P(GuardedStrategy, MeetsItsBound) { check_guarded_bound(GetParam(), Backend::cuda); }
TEST_P(GuardedStrategy, IsNativeOutsideItsGuard) { check_guarded_guard(GetParam(), Backend::cuda); }
TEST_P(GuardedStrategy, IsNativeOnSetupsThatFailItsGuard) { check_guarded_setups(GetParam(), Backend::cuda); }
TEST_P(GuardedStrategy, IgnoresNeighbours) { check_guarded_independence(GetParam(), Backend::cuda); }

INSTANTIATE_TEST_SUITE_P(Guarded, GuardedStrategy, testing::ValuesIn(guarded_ids()),
                         [](const auto& info) { return test_name(info.param); });

TEST(Gates, ADatumShiftIsOneKernelWithoutAllocations) {
  const StrategyInfo& strategy = *find_strategy("helmert.fixed_q62");
  measure::Measurements measured;
  time_strategy(strategy, strategy.typical_job.transformer(), Backend::cuda, std::array<std::size_t, 1>{1000},
                measured);
  EXPECT_EQ(measured.allocations, 0U);
  EXPECT_EQ(measured.graph, GraphNodes{.kernels = 1});
  EXPECT_TRUE(measured.timings.at(0).device.has_value());
}

}  // namespace
}  // namespace warpsmith::test
