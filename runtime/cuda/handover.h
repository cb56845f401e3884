// Work on device arrays that arrive with an event and leave with one, as Arrow hands them over. Includes no
// CUDA header.
#pragma once

#include "warpsmith/device.h"

namespace warpsmith::runtime::cuda {

class Handover {
 public:
  /// Makes the stream wait for `ready`, which is null or points at a CUevent. The inputs are kept until the
  /// work is done: releasing the last of the results waits for that.
  Handover(int device, const Stream& stream, const void* ready, std::shared_ptr<const void> inputs);

  /// Memory for a result, which work on the stream may write.
  std::shared_ptr<const void> allocate(std::size_t bytes);
  void copy(const void* from, const void* to, std::size_t bytes) const;
  /// Waits for the stream.
  void download(const void* from, std::span<std::byte> to) const;
  /// Points at a CUevent that follows all the work.
  std::shared_ptr<void> finish();

 private:
  class Results;
  std::shared_ptr<Results> results_;
};

}  // namespace warpsmith::runtime::cuda
