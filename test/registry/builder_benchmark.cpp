// How long a small kernel takes from the first builder call to PTX, in CPU time, alone and on every core.
#include <warpsmith/wrappers.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <thread>

using namespace warpsmith;
using namespace warpsmith::builder;

namespace {

/// A strided loop, five shuffles and an atomic.
void build_reduction() {
  const Module module(Target::parse("sm_90"));
  const Function k = module.kernel("sum", {Type::ptr_global, Type::u64, Type::ptr_global});
  const Variable sum = k.variable(Type::f32, 0);
  k.for_range(
      global_index(k), k.parameter(1), (grid_size(k) * block_size(k)).to(Type::u64),
      [&](const Value& i) { sum.set(sum + k.load(Type::f32, k.parameter(0).element(Type::f32, i))); });
  for (int distance = 16; distance > 0; distance /= 2) sum.set(sum + shuffle(Shuffle::down, sum, distance));
  k.when(lane_index(k) == 0, [&] { atomic(Operation::add, k.parameter(2), sum); });
  module.ptx();
}

double thread_milliseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

/// A mean, because some kernels count CPU time in ticks longer than one build.
double milliseconds_a_kernel(int kernels) {
  const double start = thread_milliseconds();
  for (int i = 0; i < kernels; ++i) build_reduction();
  return (thread_milliseconds() - start) / kernels;
}

double kernels_a_second(unsigned threads, int kernels) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (unsigned i = 0; i < threads; ++i) workers.emplace_back(milliseconds_a_kernel, kernels);
  workers.clear();
  return threads * kernels / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main() {
  constexpr int kernels = 200;
  std::printf("first kernel of the process: %.1f ms\n", milliseconds_a_kernel(1));
  std::printf("each later kernel: %.2f ms\n", milliseconds_a_kernel(kernels));
  const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
  const double alone = kernels_a_second(1, kernels);
  std::printf("%u threads: %.1f times the rate of one\n", cores, kernels_a_second(cores, kernels) / alone);
}
