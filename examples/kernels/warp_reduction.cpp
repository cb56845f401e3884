// Sums an array: each thread its stride, each warp by shuffles, and the warps with one atomic each.
#include <numeric>

#include "example.h"

using namespace warpsmith;
using namespace warpsmith::builder;

namespace {

std::string build(const Target& target) {
  const Module module(target);
  const Function k =
      module.kernel("sum", {Type::ptr_global, Type::u64, Type::ptr_global}, {.max_threads = {256}});
  const Value values = k.parameter(0), count = k.parameter(1), total = k.parameter(2);

  const Variable sum = k.variable(Type::u32, 0);
  const Value threads = k.ptx("mul.wide.u32", grid_size(k), block_size(k));
  k.for_range(global_index(k), count, threads,
              [&](const Value& i) { sum.set(sum + k.load(Type::u32, values.element(Type::u32, i))); });
  // A C++ loop runs while the kernel is built, so this one is unrolled.
  for (int distance = 16; distance > 0; distance /= 2) sum.set(sum + shuffle(Shuffle::down, sum, distance));
  k.when(lane_index(k) == 0, [&] { atomic(Operation::add, total, sum); });
  return module.ptx();
}

bool agrees(const DeviceModule& module) {
  std::vector<std::uint32_t> values(1'000'003);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i * i % 1009;

  const DeviceBuffer input = DeviceBuffer::from(values);
  const DeviceBuffer total = DeviceBuffer::from(std::vector<std::uint32_t>{0});
  module.launch("sum", {.grid = {64}, .block = {256}}, input, std::uint64_t{values.size()}, total);
  return total.download<std::uint32_t>()[0] == std::accumulate(values.begin(), values.end(), 0U);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, build, agrees); }
