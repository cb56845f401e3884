// Transpiled kernels give the same bits as their originals on a real GPU.
#include <gtest/gtest.h>

#include <random>

#include "base/files.h"
#include "runtime/workload.h"
#include "test/support/environment.h"
#include "test/transpile/rebuilt.h"
#include "warpsmith/device.h"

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

TEST(Transpiled, TypedPtxGivesTheSameBits) { compare_kernels("typed.ptx", rebuild_typed(), {"typed"}); }

TEST(Transpiled, ATransformGivesTheSameBits) {
  const auto [program, target] =
      runtime::prepare_for_gpu(Transformer::from_pipeline("+proj=moll +R=6371000"),
                               {.transcendentals = Transcendentals::native}, {.device = "sm_75"});
  const emit::Body& kernel = program->kernel();
  const DeviceBuffer longitudes = uniform(200, 2);
  const DeviceBuffer latitudes = uniform(95, 3);  // Some are out of range.
  std::vector<Bits> results;
  for (const std::string& ptx :
       {emit::device_code(kernel, target, {.points_per_thread = 1}), rebuild_mollweide().ptx()}) {
    const DeviceBuffer output = DeviceBuffer::from(Bits(size_t{2} * count));
    const Bits scalars = {count, longitudes.address(), latitudes.address(), output.address(),
                          output.address() + count * sizeof(double)};
    std::vector<std::span<const std::byte>> arguments;
    arguments.reserve(scalars.size() + 1);
    for (const std::uint64_t& scalar : scalars) arguments.emplace_back(std::as_bytes(std::span(&scalar, 1)));
    arguments.push_back(std::as_bytes(std::span(kernel.parameters.block)));
    DeviceModule(ptx).launch_bytes(
        emit::entry_name, {{count / emit::threads_per_block + 1}, {emit::threads_per_block}}, arguments);
    results.push_back(output.download<std::uint64_t>());
  }
  expect_same_bits(results[0], results[1], count);
}

}  // namespace
}  // namespace warpsmith
