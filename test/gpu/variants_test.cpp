// The guarded variants and the gates on a real GPU.
#include <gtest/gtest.h>

#include "test/support/variant_checks.h"
#include "tools/measure/gates.h"
#include "warpsmith/target.h"

namespace warpsmith::test {
namespace {

Columns run_sincos(const emit::Body& kernel, const Columns& inputs) {
  const DeviceInfo device = device_info();
  const DeviceModule module(emit::device_code(kernel, Target::for_device(device.major, device.minor)));
  const DeviceBuffer angles = DeviceBuffer::from(inputs[0]), sines(angles.size_bytes()),
                     cosines(angles.size_bytes());
  const std::uint64_t words[] = {inputs[0].size(), angles.address(), sines.address(), cosines.address()};
  const auto word = [&](int i) { return std::as_bytes(std::span(words + i, 1)); };
  const std::span<const std::byte> arguments[] = {word(0), word(1), word(2), word(3),
                                                  std::as_bytes(std::span(kernel.parameters.block))};
  const auto blocks =
      static_cast<unsigned>(words[0] / (emit::threads_per_block * emit::points_per_thread) + 1);
  module.launch_bytes(emit::entry_name, {{blocks}, {emit::threads_per_block}}, arguments);
  return {sines.download(), cosines.download()};
}

TEST(FixedPoint, MeetsItsBound) { check_fixed_point(run_sincos); }

TEST(FixedPoint, KeepsTheHeightsOfADatumShift) { check_helmert_height(Backend::cuda); }

using Variant = testing::TestWithParam<std::string>;

TEST_P(Variant, MeetsItsBound) { check_variant_bound(GetParam(), Backend::cuda); }
TEST_P(Variant, IsNativeOutsideItsGuard) { check_variant_guard(GetParam(), Backend::cuda); }
TEST_P(Variant, IsNativeOnSetupsThatFailItsGuard) { check_variant_setups(GetParam(), Backend::cuda); }
TEST_P(Variant, IgnoresNeighbours) { check_variant_independence(GetParam(), Backend::cuda); }

INSTANTIATE_TEST_SUITE_P(Guarded, Variant, testing::ValuesIn(guarded_ids()),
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
