// The guarded variants on the CPU.
#include <gtest/gtest.h>

#include "test/support/variant_checks.h"

namespace warpsmith::test {
namespace {

TEST(FixedPoint, MeetsItsBound) {
  check_fixed_point(
      [](const emit::Body& kernel, const Columns& inputs) { return run_on_host(kernel, inputs); });
}

TEST(FixedPoint, KeepsTheHeightsOfADatumShift) { check_helmert_height(Backend::cpu); }

using Variant = testing::TestWithParam<std::string>;

TEST_P(Variant, MeetsItsBound) { check_variant_bound(GetParam(), Backend::cpu); }
TEST_P(Variant, IsNativeOutsideItsGuard) { check_variant_guard(GetParam(), Backend::cpu); }
TEST_P(Variant, IsNativeOnSetupsThatFailItsGuard) { check_variant_setups(GetParam(), Backend::cpu); }
TEST_P(Variant, IgnoresNeighbours) { check_variant_independence(GetParam(), Backend::cpu); }

INSTANTIATE_TEST_SUITE_P(Guarded, Variant, testing::ValuesIn(guarded_ids()),
                         [](const auto& info) { return test_name(info.param); });

}  // namespace
}  // namespace warpsmith::test
