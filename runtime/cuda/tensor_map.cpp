// The driver answers every wrong layout with the same error, so its rules are checked here first.
#include "warpsmith/tensor_map.h"

#include <algorithm>
#include <cstring>

#include "base/fail.h"
#include "runtime/cuda/borrow.h"

namespace warpsmith {
namespace {

using namespace runtime::cuda;

void check_box(const TensorLayout& layout) {
  const std::size_t rank = layout.shape.size();
  if (rank < 1 || rank > 5) fail("a tensor map has 1 to 5 axes, not {}", rank);
  if (layout.box.size() != rank) fail("the array has {} axes, but the box has {}", rank, layout.box.size());
  const int size = layout.element_bytes, swizzle = layout.swizzle_bytes;
  if (size != 1 && size != 2 && size != 4 && size != 8)
    fail("an element has 1, 2, 4 or 8 bytes, not {}", size);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (layout.shape[axis] == 0 || layout.shape[axis] > std::uint64_t{1} << 32) {
      fail("axis {} of a tensor map has {} elements, and may have 1 to 2^32", axis, layout.shape[axis]);
    }
    if (layout.box[axis] == 0 || layout.box[axis] > 256) {
      fail("axis {} of the box has {} elements, and may have 1 to 256", axis, layout.box[axis]);
    }
  }
  const int row = static_cast<int>(layout.box.back()) * size;
  if (row % 16 != 0) fail("a row of the box has {} bytes, which is no multiple of 16", row);
  if (swizzle != 0 && swizzle != 32 && swizzle != 64 && swizzle != 128) {
    fail("a swizzle has 0, 32, 64 or 128 bytes, not {}", swizzle);
  }
  if (swizzle != 0 && row > swizzle)
    fail("a row of the box has {} bytes, more than its swizzle's {}", row, swizzle);
}

/// Innermost first.
std::vector<std::uint64_t> checked_strides(const TensorLayout& layout) {
  const std::size_t rank = layout.shape.size();
  std::vector<std::uint64_t> strides(layout.byte_strides.rbegin(), layout.byte_strides.rend());
  if (strides.empty()) strides.push_back(layout.element_bytes);
  for (std::size_t i = 1; i < rank && layout.byte_strides.empty(); ++i) {
    strides.push_back(
        std::min<__uint128_t>(__uint128_t{strides.back()} * layout.shape[rank - i], std::uint64_t{1} << 40));
  }
  if (strides.size() != rank) fail("the array has {} axes, but {} strides", rank, strides.size());
  if (std::cmp_not_equal(strides[0], layout.element_bytes))
    fail("the last axis of a tensor map must be contiguous");
  for (std::size_t i = 1; i < rank; ++i) {
    if (strides[i] % 16 != 0 || strides[i] >> 40 != 0) {
      fail("axis {} has a stride of {} bytes, which must be a multiple of 16 below 2^40", rank - 1 - i,
           strides[i]);
    }
  }
  if (layout.address % 16 != 0)
    fail("a tensor map's array must be aligned to 16 bytes, and {:#x} is not", layout.address);
  return strides;
}

}  // namespace

TensorMap::TensorMap(const TensorLayout& layout) {
  check_box(layout);
  const std::vector<std::uint64_t> strides = checked_strides(layout),
                                   shape(layout.shape.rbegin(), layout.shape.rend());
  const std::vector<std::uint32_t> box(layout.box.rbegin(), layout.box.rend()), steps(box.size(), 1);
  __uint128_t reach = layout.element_bytes;
  for (std::size_t i = 0; i < shape.size(); ++i) reach += __uint128_t{shape[i] - 1} * strides[i];
  const NamedMemory array{layout.address, std::size_t(std::min<__uint128_t>(reach, INT64_MAX)),
                          "the tensor map's array"};
  const Context& context = borrow({&array, 1}, {});
  if (context.device().info.major < 9)
    fail<Unsupported>("tensor maps need sm_90, and this is a {}", context.device().info.name);

  // A copy moves bits, so only the size of the type matters.
  constexpr std::array types = {CU_TENSOR_MAP_DATA_TYPE_UINT8, CU_TENSOR_MAP_DATA_TYPE_UINT16,
                                CU_TENSOR_MAP_DATA_TYPE_UINT32, CU_TENSOR_MAP_DATA_TYPE_UINT64};
  CUtensorMap map;
  context.run([&] {
    WARPSMITH_CU(cuTensorMapEncodeTiled, &map, types.at(std::countr_zero(unsigned(layout.element_bytes))),
                 shape.size(), reinterpret_cast<void*>(layout.address), shape.data(), strides.data() + 1,
                 box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                 CUtensorMapSwizzle(std::bit_width(unsigned(layout.swizzle_bytes) / 32)),
                 CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  });
  std::memcpy(bytes_.data(), &map, sizeof map);
}

}  // namespace warpsmith
