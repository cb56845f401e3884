// What the tests against the fake driver share.
#pragma once

#include <algorithm>
#include <numeric>

#include "test/driver/fake_driver.h"
#include "test/support/refusal.h"
#include "warpsmith/profiling.h"
#include "warpsmith/transformer.h"

namespace warpsmith::test {

using Values = std::vector<double>;

inline Values counting(std::size_t count, double first) {
  Values values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// The fake runs this for every transform. It takes as many columns out as in, and swaps x and y.
inline Transformer swapper() { return Transformer::from_pipeline("+proj=axisswap +order=2,1"); }

inline void fake_swap(const fake::Launch& launch) {
  const std::size_t count = launch.number(0), columns = (launch.arguments.size() - 2) / 2;
  ASSERT_GE(2 * launch.threads, count);
  std::vector<Values> inputs(columns);
  for (std::size_t i = 0; i < columns; ++i)
    inputs[i].assign(launch.array<double>(1 + i), launch.array<double>(1 + i) + count);
  std::swap(inputs[0], inputs[1]);
  for (std::size_t i = 0; i < columns; ++i)
    std::ranges::copy(inputs[i], launch.array<double>(1 + columns + i));
}

inline std::ptrdiff_t count_of(const std::vector<std::string>& calls, const std::string& function) {
  return std::ranges::count(calls, function);
}

/// A caller's own context, current until the end of the scope and then destroyed.
class CallerContext {
 public:
  explicit CallerContext(int device = 0) : handle_(fake::create_context(device)) {
    cuCtxPushCurrent(handle_);
  }
  CallerContext(const CallerContext&) = delete;
  CallerContext& operator=(const CallerContext&) = delete;
  ~CallerContext() {
    CUcontext popped = nullptr;
    cuCtxPopCurrent(&popped);
    EXPECT_EQ(popped, handle_);
    fake::destroy_context(handle_);
  }

 private:
  CUcontext handle_;
};

/// Every test must leave the driver unabused, idle, and with no context current.
class FakeDriver : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(device_info().name, "Fake GPU 0");
    fake::set_kernel(fake_swap);
    fake::take_calls();
  }
  void TearDown() override {
    fake::stop_failing();
    EXPECT_EQ(fake::take_misuses(), std::vector<std::string>());
    EXPECT_EQ(fake::context_stack_depth(), 0);
    EXPECT_EQ(fake::usage().queued, 0);
  }
};

}  // namespace warpsmith::test
