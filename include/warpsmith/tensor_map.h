// Tensor maps, which describe an array in device memory to the copy engine of sm_90 and later.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "warpsmith/error.h"

#pragma GCC visibility push(default)
namespace warpsmith {

/// Axes are listed as NumPy lists them, outermost first. A kernel's coordinates go the other way.
struct TensorLayout {
  std::uintptr_t address = 0;  ///< Aligned to 16 bytes.
  int element_bytes = 0;       ///< 1, 2, 4 or 8.
  std::vector<std::uint64_t> shape;
  /// The part that one copy moves: at most 256 elements along each axis. What lies outside the array is read
  /// as zero, and is not written.
  std::vector<std::uint32_t> box;
  /// 32, 64 or 128 lays rows of at most so many bytes out in shared memory as wgmma's swizzle of that size.
  int swizzle_bytes = 0;
  /// Multiples of 16, apart from the last, which is the element's size. Empty means contiguous.
  std::vector<std::uint64_t> byte_strides = {};
};

/// Pass it to DeviceModule::launch for a Parameter::grid_constant(128, 64). It does not keep the array alive.
class TensorMap {
 public:
  /// Throws InvalidInput, naming the rule, for a layout that the hardware cannot copy.
  explicit TensorMap(const TensorLayout& layout);

  const std::array<std::uint8_t, 128>& bytes() const { return bytes_; }

 private:
  std::array<std::uint8_t, 128> bytes_;
};

}  // namespace warpsmith
#pragma GCC visibility pop
