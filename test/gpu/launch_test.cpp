// The public launch API on a real GPU.
#include <gtest/gtest.h>

#include <numeric>

#include "warpsmith/device.h"
#include "warpsmith/profiling.h"

namespace warpsmith {
namespace {

constexpr const char* scale_ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry scale(.param .u64 data, .param .f64 factor) {
  .reg .b32 %r<4>;
  .reg .b64 %rd<3>;
  .reg .f64 %fd<3>;
  ld.param.u64 %rd0, [data];
  ld.param.f64 %fd0, [factor];
  mov.u32 %r0, %ctaid.x;
  mov.u32 %r1, %ntid.x;
  mov.u32 %r2, %tid.x;
  mad.lo.u32 %r3, %r0, %r1, %r2;
  mad.wide.u32 %rd1, %r3, 8, %rd0;
  ld.f64 %fd1, [%rd1];
  mul.rn.f64 %fd2, %fd1, %fd0;
  st.f64 [%rd1], %fd2;
  ret;
})";

TEST(Launch, ADeviceIsAvailable) {
  const CudaAvailability cuda = cuda_availability();
  ASSERT_TRUE(cuda) << cuda.diagnostic;
  EXPECT_GE(*cuda.driver_version, 12000);
  EXPECT_GT(device_info().multiprocessors, 0);
}

TEST(Launch, RunsAUsersKernelDirectlyAndFromAGraph) {
  std::vector<double> values(512);
  std::iota(values.begin(), values.end(), 0.0);
  const DeviceBuffer buffer = DeviceBuffer::from(values);
  const DeviceModule module(scale_ptx);
  const OwnedStream stream;
  const auto triple = [&] { module.launch("scale", {{4}, {128}, 64 * 1024, stream}, buffer, 3.0); };

  EXPECT_GT(time_on_device(stream, triple), 0);
  EXPECT_EQ(capture_graph(stream, triple, 2), GraphNodes{.kernels = 1});
  for (double& value : values) value *= 27;
  EXPECT_EQ(buffer.download(stream), values);
}

TEST(Launch, BadPtxComesBackWithTheCompilersLog) {
  std::string ptx = scale_ptx;
  ptx.replace(ptx.find("mul.rn"), 3, "mux");
  try {
    const DeviceModule module(ptx);
    FAIL() << "loaded";
  } catch (const DeviceError& error) {
    EXPECT_NE(error.jit_log().find("mux"), std::string::npos) << error.what();
  }
}

TEST(Launch, PtxNewerThanTheDriverSaysSo) {
  std::string ptx = scale_ptx;
  ptx.replace(ptx.find("7.0"), 3, "19.0");
  try {
    const DeviceModule module(ptx);
    FAIL() << "loaded";
  } catch (const DeviceError& error) {
    EXPECT_NE(std::string(error.what()).find("too old for PTX 19.0"), std::string::npos) << error.what();
  }
}

}  // namespace
}  // namespace warpsmith
