// What a benchmark needs: streams, timing by events, copies, and counts of what a call does.
#pragma once

#include <functional>

#include "warpsmith/device.h"
#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith {

/// A new non-blocking stream. Copies share it.
class OwnedStream {
 public:
  explicit OwnedStream(std::optional<int> device = {});

  const Stream& get() const { return stream_; }
  operator const Stream&() const { return stream_; }
  void synchronize() const { stream_.synchronize(); }

 private:
  std::shared_ptr<const void> owner_;
  Stream stream_;
};

/// The seconds between two CUDA events around what `enqueue` puts on the stream. Waits for the second.
double time_on_device(const Stream& stream, const std::function<void()>& enqueue);

/// Asynchronous copies between arrays of equal size in bytes.
void copy_on_device(const DeviceView& from, const DeviceView& to, const Stream& stream);
void copy_to_device(std::span<const std::byte> from, const DeviceView& to, const Stream& stream);
void copy_to_host(const DeviceView& from, std::span<std::byte> to, const Stream& stream);

struct GraphNodes {
  int kernels = 0, copies = 0, memsets = 0, others = 0;
  bool operator==(const GraphNodes&) const = default;
};

/// Captures what `enqueue` puts on the stream, which cannot be the legacy one, into a CUDA graph. Then
/// launches that graph `replays` times and waits.
GraphNodes capture_graph(const Stream& stream, const std::function<void()>& enqueue, int replays = 0);

/// How often this library has asked the driver for device memory, pinned memory or a stream.
std::size_t allocation_count();

/// The fp64 instructions of a point that stays on the kernel's hot path, with a division or a root as 8 and
/// each loop once.
int hot_instruction_count(const Transformer& transformer, const TransformOptions& options = {},
                          const Workload& workload = {});

}  // namespace warpsmith
#pragma GCC visibility pop
