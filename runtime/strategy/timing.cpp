// Races an implementation against native through the public calls.
#include <algorithm>

#include "base/clock.h"
#include "runtime/strategy/gates.h"

namespace warpsmith::runtime {
namespace {

/// Timed inputs repeat with this period, which is too long for a branch predictor to learn.
constexpr std::size_t period = 1 << 16;
constexpr std::size_t mixture_size = 1'000'000;
/// A repeat takes 31 samples of each contender, or as many as fit in this time.
constexpr int max_samples = 31;
constexpr double seconds_per_repeat = 0.03;

/// Input and output arrays on one back end, allocated once.
class Track {
 public:
  Track(const Transformer& transformer, Backend backend, std::size_t capacity)
      : transformer_(transformer), capacity_(capacity) {
    if (backend == Backend::cuda) {
      stream_.emplace();
      for (DeviceBuffer& buffer : device_) buffer = DeviceBuffer(capacity * sizeof(double));
    } else {
      for (std::vector<double>& column : host_) column.resize(capacity);
    }
  }

  const std::optional<cuda::OwnedStream>& stream() const { return stream_; }

  /// Repeats the points until there are `size`.
  void load(const Points& points, std::size_t size) {
    for (std::size_t start = 0; start < std::min(size, capacity_); start += points.size()) {
      const std::size_t count = std::min(points.size(), capacity_ - start);
      for (const int column : {0, 1}) {
        const std::span<const double> values = std::span(column == 0 ? points.x : points.y).first(count);
        if (stream_) {
          device_[column].write(std::as_bytes(values), start * sizeof(double), *stream_);
        } else {
          std::ranges::copy(values, host_[column].data() + start);
        }
      }
    }
  }

  /// One call on the first `size` points. On a GPU it does not wait.
  std::function<void()> call(const TransformOptions& options, std::size_t size) {
    if (stream_) {
      const auto view = [&](int column) { return device_[column].view().subview(0, size); };
      return [this, options, input = DeviceCoordinates{view(0), view(1)},
              output = DeviceCoordinates{view(2), view(3)}] {
        transformer_.transform_buffers(input, output, *stream_, options);
      };
    }
    return [this, options, size] {
      const auto span = [&](int column) { return std::span(host_[column]).first(size); };
      transformer_.transform({span(0), span(1)}, {span(2), span(3)}, options);
    };
  }

  double wall_time(const std::function<void()>& call) const {
    return seconds_of([&] {
      call();
      if (stream_) stream_->synchronize();
    });
  }

 private:
  const Transformer& transformer_;
  std::size_t capacity_;
  std::optional<cuda::OwnedStream> stream_;
  std::array<DeviceBuffer, 4> device_;
  std::array<std::vector<double>, 4> host_;
};

using Call = std::function<void()>;

Race race(const std::array<Call, 2>& calls, int samples, const std::function<double(const Call&)>& clock) {
  std::array<std::vector<double>, 2> seconds;
  for (int sample = 0; sample < samples; ++sample) {
    // They take turns at going first.
    for (const int turn : {sample % 2, 1 - sample % 2}) seconds[turn].push_back(clock(calls[turn]));
  }
  return {percentiles(seconds[0]), percentiles(seconds[1])};
}

}  // namespace

void time_implementation(const Implementation& implementation, const Transformer& transformer,
                         Backend backend, std::span<const std::size_t> sizes, Measurements& measurements) {
  const Direction direction = implementation.direction();
  const TransformOptions native{
      .direction = direction, .strategy = "native", .backend = backend, .threads = 1};
  TransformOptions candidate = native;
  candidate.strategy = implementation.info.implementation_id;
  Track track(transformer, backend, sizes.back());
  const auto& stream = track.stream();

  const auto time = [&](std::size_t size, double cold_share) {
    const std::array<Call, 2> calls = {track.call(native, size), track.call(candidate, size)};
    const auto wall = [&](const Call& call) { return track.wall_time(call); };
    // The first pair of calls warms up, and the second shows how many samples there is time for.
    double pair = wall(calls[0]) + wall(calls[1]);
    if (pair < seconds_per_repeat || measurements.timings.empty()) pair = wall(calls[0]) + wall(calls[1]);
    Timing timing{size, cold_share,
                  static_cast<int>(std::clamp<double>(seconds_per_repeat / pair, 1, max_samples))};
    if (stream) timing.device.emplace();
    for (int repeat = 0; repeat < repeat_count; ++repeat) {
      timing.wall[repeat] = race(calls, timing.samples, wall);
      if (!stream) continue;
      (*timing.device)[repeat] =
          race(calls, timing.samples, [&](const Call& call) { return cuda::time_on_device(*stream, call); });
    }
    measurements.timings.push_back(timing);
  };

  const auto inputs_in = [&](const Bounds& box) {
    return inputs_at(transformer, direction, random_points(box, std::min(period, sizes.back()), 4));
  };
  const Points hot = inputs_in(implementation.example.box);
  track.load(hot, sizes.back());
  for (const std::size_t size : sizes) time(size, 0);

  if (implementation.role != Implementation::Role::general) {
    const Points cold = inputs_in(implementation.cold_box());
    const std::size_t size = stream ? sizes.back() : std::min(sizes.back(), mixture_size);
    for (const double share : {0.1, 0.5, 1.0}) {
      track.load(mix(hot, cold, share), size);
      time(size, share);
    }
  }

  if (!stream) return;
  const Call call = track.call(candidate, sizes.back());
  const std::size_t before = cuda::allocation_count();
  for (int i = 0; i < repeat_count; ++i) track.wall_time(call);
  measurements.allocations = cuda::allocation_count() - before;
  measurements.graph = cuda::capture_graph(*stream, call, 1);
}

}  // namespace warpsmith::runtime
