// Timing calls: on the CPU by the clock, and on a GPU also by CUDA events.
#pragma once

#include <array>
#include <functional>

#include "tools/measure/points.h"
#include "warpsmith/profiling.h"

namespace warpsmith::measure {

/// Seconds.
struct Percentiles {
  double p05 = 0, p50 = 0, p95 = 0;
};

Percentiles percentiles(std::vector<double> samples);

/// The median of `count` samples, after one that warms up. Without a count it takes 15, or as few as 3 when
/// they are slow.
double median_of(const std::function<double()>& sample, std::optional<std::size_t> count = {});

/// Work to be timed. On a GPU it only enqueues.
using Call = std::function<void()>;

/// Input and output columns in a back end's own memory, allocated once, and the clocks that time calls on
/// them.
class Track {
 public:
  Track(Backend backend, std::size_t capacity);

  /// Empty on the CPU.
  const std::optional<OwnedStream>& stream() const { return stream_; }

  /// Fills the inputs with the points, repeated as often as it takes. Later calls have heights if these do.
  void load(const Points& points);
  /// One call on the first `size` points. It refers to the track.
  Call transform(const Transformer& transformer, const TransformOptions& options, std::size_t size);
  /// A copy of all the inputs to the outputs.
  Call copy();

  /// Until the work is complete.
  double wall_seconds(const Call& call) const;
  /// A median. On a GPU it leaves out the host's share of the call.
  double typical_seconds(const Call& call) const;

 private:
  int axes() const { return heights_ ? 3 : 2; }
  void allocate();

  std::size_t capacity_;
  std::optional<OwnedStream> stream_;
  bool heights_ = false;
  /// For x, y and then z, the input and the output.
  std::vector<std::array<DeviceView, 2>> device_;
  std::vector<std::array<std::vector<double>, 2>> host_;
};

}  // namespace warpsmith::measure
