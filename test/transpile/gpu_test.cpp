// Transpiled kernels give the same bits as their originals on a real GPU.
#include <gtest/gtest.h>

#include <random>

#include "base/files.h"
#include "test/support/environment.h"
#include "test/support/portable_cases.h"
#include "test/transpile/rebuilt.h"
#include "warpsmith/device.h"
#include "warpsmith/transformer.h"

namespace warpsmith {
namespace {

using Bits = std::vector<std::uint64_t>;

constexpr int count = 10'000;

DeviceBuffer uniform(double limit, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = std::uniform_real_distribution(-limit, limit)(random);
  return DeviceBuffer::from(values);
}

/// `least_distinct` guards against two kernels that agree by writing nothing.
void expect_same_bits(const Bits& original, const Bits& rebuilt, size_t least_distinct) {
  EXPECT_GE(std::set(original.begin(), original.end()).size(), least_distinct);
  const auto [one, other] = std::ranges::mismatch(original, rebuilt);
  EXPECT_TRUE(one == original.end()) << "element " << one - original.begin() << ": " << std::hex << *one
                                     << " became " << *other;
}

void compare_kernels(const std::string& file, const builder::Module& rebuilt,
                     const std::vector<std::string>& entries) {
  const DeviceModule modules[] = {DeviceModule(read_file(test::source_path("test/transpile/" + file))),
                                  DeviceModule(rebuilt.ptx())};
  const DeviceBuffer input = uniform(100, 1);
  for (const std::string& entry : entries) {
    SCOPED_TRACE(entry);
    std::vector<Bits> results;
    for (const DeviceModule& module : modules) {
      const DeviceBuffer output = DeviceBuffer::from(Bits(count));
      module.launch(entry, {{count / 128 + 1}, {128}, 128 * sizeof(float)}, input, output, count - 100);
      results.push_back(output.download<std::uint64_t>());
    }
    expect_same_bits(results[0], results[1], 64);
  }
}

TEST(Transpiled, NvccKernelsGiveTheSameBits) {
  compare_kernels("kernels.ptx", rebuild_kernels(), {"block_sum", "smooth", "orbits", "sines"});
}

TEST(Transpiled, TypedPtxGivesTheSameBits) {
  compare_kernels("typed.ptx", rebuild_typed(), {"typed", "lanes"});
}

TEST(Transpiled, ATransformGivesTheSameBits) {
  const TransformBody body = Transformer::from_pipeline("+proj=moll +R=6371000")
                                 .body({.transcendentals = Transcendentals::native}, {.device = "sm_75"});
  // Some are out of range.
  const test::Columns points = {uniform(200, 2).download(), uniform(95, 3).download()};
  const auto run = [&](const std::string& ptx) {
    return test::bits_of(test::run_on_device(body.traced(), points, ptx));
  };
  expect_same_bits(run(body.kernel({.points_per_thread = 1})), run(rebuild_mollweide().ptx()), count);
}

}  // namespace
}  // namespace warpsmith
