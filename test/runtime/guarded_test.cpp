// The guarded strategies on the CPU.
#include <gtest/gtest.h>

#include "test/support/guarded_checks.h"

namespace warpsmith::test {
namespace {

TEST(FixedPoint, MeetsItsBound) {
  check_fixed_point(
      [](const emit::Body& kernel, const Columns& inputs) { return run_on_host(kernel, inputs); });
}

TEST(FixedPoint, KeepsTheHeightsOfADatumShift) { check_helmert_height(Backend::cpu); }

using GuardedStrategy = testing::TestWithParam<std::string>;

TEST_P(GuardedStrategy, MeetsItsBound) { check_guarded_bound(GetParam(), Backend::cpu); }
TEST_P(GuardedStrategy, IsNativeOutsideItsGuard) { check_guarded_guard(GetParam(), Backend::cpu); }
TEST_P(GuardedStrategy, IsNativeOnSetupsThatFailItsGuard) { check_guarded_setups(GetParam(), Backend::cpu); }
TEST_P(GuardedStrategy, IgnoresNeighbours) { check_guarded_independence(GetParam(), Backend::cpu); }

INSTANTIATE_TEST_SUITE_P(Guarded, GuardedStrategy, testing::ValuesIn(guarded_ids()),
                         [](const auto& info) { return test_name(info.param); });

}  // namespace
}  // namespace warpsmith::test
