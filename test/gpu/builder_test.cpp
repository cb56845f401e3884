// Runs the builder's cases on the device, against answers from the CPU.
#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "test/support/builder_cases.h"
#include "warpsmith/device.h"

namespace warpsmith::test {
namespace {

Target device_target() {
  const DeviceInfo device = device_info();
  return Target::for_device(device.major, device.minor);
}

TEST(Builder, CasesAgreeWithTheCpu) {
  Words input(case_input_words);
  std::generate(input.begin(), input.end(), std::mt19937(3));
  const DeviceBuffer words = DeviceBuffer::from(input);
  for (const BuilderCase& test : builder_cases()) {
    const Target needed = Target::parse(test.target);
    const Target target = needed.number() == device_target().number() ? needed : device_target();
    if (!target.includes(needed)) {
      EXPECT_THROW(test.ptx(target), Unsupported) << test.name;
      continue;
    }
    const std::size_t width = test.expected(input, 0).size();
    const DeviceBuffer output(4 * width * case_blocks * case_threads);
    DeviceModule(test.ptx(target)).launch("run", {{case_blocks}, {case_threads}, 512}, words, output);
    const Words results = output.download<std::uint32_t>();
    for (unsigned thread = 0, wrong = 0; thread < case_blocks * case_threads && wrong < 3; ++thread) {
      const Words own(results.begin() + thread * width, results.begin() + (thread + 1) * width);
      EXPECT_EQ(own, test.expected(input, thread)) << test.name << ", thread " << thread;
      wrong += own != test.expected(input, thread);
    }
  }
}

TEST(Builder, CoreWrappersMeanWhatTheInstructionsDo) {
  // Integer edges, shift amounts, and the special values of both floating-point widths.
  std::vector<std::uint64_t> edges{0,
                                   1,
                                   2,
                                   15,
                                   16,
                                   31,
                                   32,
                                   63,
                                   64,
                                   127,
                                   128,
                                   0x7fff,
                                   0x8000,
                                   0x10001,
                                   0x7fffffff,
                                   0x80000000,
                                   0xffffffff,
                                   0x3f800000,
                                   0x7f800000,
                                   0xff800000,
                                   0x00400000,
                                   ~0ULL,
                                   1ULL << 63,
                                   ~0ULL >> 1,
                                   0x3ff0000000000000,
                                   0x7ff0000000000000,
                                   0xc008000000000001};
  std::mt19937_64 random(4);
  while (edges.size() < 48) edges.push_back(random());
  std::vector<std::uint64_t> input;
  for (const std::uint64_t a : edges) {
    for (const std::uint64_t b : edges) input.insert(input.end(), {a, b, edges[random() % edges.size()]});
  }

  std::vector<std::string> spellings;
  const DeviceModule module(core_forms_ptx(device_target(), spellings));
  const DeviceBuffer operands = DeviceBuffer::from(input), output(16 * spellings.size() * input.size() / 3);
  module.launch("run", {{48}, {48}}, operands, output);
  const std::vector<std::uint64_t> results = output.download<std::uint64_t>();
  for (std::size_t form = 0; form < spellings.size(); ++form) {
    const PtxType type = lowering(spellings[form]).results.at(0);
    const auto is_nan = [&](std::uint64_t bits) {
      return type == PtxType::f64
                 ? std::isnan(std::bit_cast<double>(bits))
                 : type == PtxType::f32 && std::isnan(std::bit_cast<float>(std::uint32_t(bits)));
    };
    for (std::size_t thread = 0; thread < input.size() / 3; ++thread) {
      const std::uint64_t* pair = &results[2 * (thread * spellings.size() + form)];
      if (pair[0] == pair[1] || (is_nan(pair[0]) && is_nan(pair[1]))) continue;
      ADD_FAILURE() << spellings[form] << std::hex << " of " << input[3 * thread] << ", "
                    << input[3 * thread + 1] << ", " << input[3 * thread + 2] << ": the wrapper gives "
                    << pair[0] << ", the instruction " << pair[1];
      break;
    }
  }
}

TEST(Builder, TensorCopiesMoveABox) {
  if (device_target().number() < 90) {
    EXPECT_THROW(tensor_copy_ptx(device_target()), Unsupported);
    return;
  }
  constexpr std::uint64_t side = 32;
  Words image(side * side);
  std::iota(image.begin(), image.end(), 0);
  const DeviceBuffer buffer = DeviceBuffer::from(image);

  // The driver's call needs a current context, which Warpsmith never leaves behind.
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  ASSERT_NE(driver, nullptr);
  const auto symbol = [&]<class Function>(Function*, const char* name) {
    return reinterpret_cast<Function*>(dlsym(driver, name));
  };
  CUcontext context = nullptr;
  ASSERT_EQ(symbol(decltype (&cuDevicePrimaryCtxRetain)(), "cuDevicePrimaryCtxRetain")(&context, 0),
            CUDA_SUCCESS);
  ASSERT_EQ(symbol(decltype (&cuCtxPushCurrent)(), "cuCtxPushCurrent_v2")(context), CUDA_SUCCESS);
  CUtensorMap map;
  const cuuint64_t sizes[] = {side, side}, strides[] = {4 * side};
  const cuuint32_t box[] = {8, 4}, steps[] = {1, 1};
  const CUresult encoded = symbol(decltype (&cuTensorMapEncodeTiled)(), "cuTensorMapEncodeTiled")(
      &map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, reinterpret_cast<void*>(buffer.address()), sizes, strides, box,
      steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  symbol(decltype (&cuCtxPopCurrent)(), "cuCtxPopCurrent_v2")(&context);
  symbol(decltype (&cuDevicePrimaryCtxRelease)(), "cuDevicePrimaryCtxRelease_v2")(0);
  ASSERT_EQ(encoded, CUDA_SUCCESS);

  DeviceModule(tensor_copy_ptx(device_target())).launch("copy", {}, map, 16, 9);
  for (std::size_t i = 0; i < 32; ++i) image[i / 8 * side + i % 8] = (9 + i / 8) * side + 16 + i % 8;
  EXPECT_EQ(buffer.download<std::uint32_t>(), image);
}

}  // namespace
}  // namespace warpsmith::test
