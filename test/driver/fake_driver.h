// The controls of a stand-in for libcuda with two devices, whose memory is host memory.
//
// It is as unforgiving as the driver's documentation allows: queued work runs only when something waits for
// it, so a missing wait gives wrong numbers, and every misuse is recorded.
//
// For another process, FAKE_CUDA is "stub", "old" (CUDA 11.4), "no_device", "old_ptx", "announce" (says on
// standard error that it was loaded), or the number or the function of the call that is to fail.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace fake {

/// What a call that is made to fail returns.
inline constexpr CUresult injected = CUDA_ERROR_ECC_UNCORRECTABLE;

struct Launch {
  std::string entry;
  std::size_t threads = 0;
  /// Each argument, in words.
  std::vector<std::vector<std::uint64_t>> arguments;

  std::uint64_t number(std::size_t index) const { return arguments.at(index).at(0); }
  template <class Element>
  Element* array(std::size_t index) const {
    return reinterpret_cast<Element*>(number(index));
  }
};

/// What happens in place of every kernel.
void set_kernel(std::function<void(const Launch&)> kernel);

/// Makes `count` calls fail, after `skipped` more that succeed. A call that frees something frees it even so.
void fail_calls(int skipped, int count = 1);
/// The same for the next calls of one function.
void fail_function(const std::string& name, CUresult result, int count = 1);
/// Cancels the failures, and returns the functions that did fail.
std::vector<std::string> stop_failing();

/// The functions called since the last time this was asked.
std::vector<std::string> take_calls();
/// Such as freeing memory that queued work uses, or working with no current context.
std::vector<std::string> take_misuses();

struct Usage {
  std::size_t objects = 0;  ///< Allocations, streams, events and modules.
  std::size_t bytes = 0;
  std::size_t queued = 0;
};
Usage usage();

/// Of the calling thread.
std::size_t context_stack_depth();
CUcontext create_context(int device);
/// A share of the device's primary context, which must exist.
CUcontext create_green_context(int device);
/// Frees all that is in it. The next context gets the same handle.
void destroy_context(CUcontext context);

enum class Memory { device, pinned, managed, pool, half_mapped };
/// In the current context. Free it with cuMemFree.
void* allocate(Memory kind, std::size_t bytes);

}  // namespace fake
