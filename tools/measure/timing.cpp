#include "tools/measure/timing.h"

#include <algorithm>
#include <cmath>

#include "base/clock.h"

namespace warpsmith::measure {

Percentiles percentiles(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto at = [&](double share) {
    const double position = share * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(samples.at(below), samples[std::min(below + 1, samples.size() - 1)], position - below);
  };
  return {at(0.05), at(0.5), at(0.95)};
}

double median_of(const std::function<double()>& sample, std::optional<std::size_t> count) {
  constexpr double enough_seconds = 0.03;
  sample();
  std::vector<double> samples;
  double total = 0;
  while (samples.size() < count.value_or(total < enough_seconds ? 15 : 3)) {
    total += samples.emplace_back(sample());
  }
  return percentiles(std::move(samples)).p50;
}

Track::Track(Backend backend, std::size_t capacity) : capacity_(capacity) {
  if (backend == Backend::cuda) {
    stream_.emplace();
    for (DeviceView& column : device_) column = DeviceBuffer(capacity * sizeof(double)).view();
  } else {
    for (std::vector<double>& column : host_) column.resize(capacity);
  }
}

void Track::load(const Points& points) {
  for (std::size_t start = 0; start < capacity_; start += points.size()) {
    const std::size_t count = std::min(points.size(), capacity_ - start);
    for (const int column : {0, 1}) {
      const std::span<const double> values = std::span(column == 0 ? points.x : points.y).first(count);
      if (stream_) {
        copy_to_device(std::as_bytes(values), device_[column].subview(start, count), *stream_);
      } else {
        std::ranges::copy(values, host_[column].data() + start);
      }
    }
  }
  if (stream_) stream_->synchronize();
}

Call Track::transform(const Transformer& transformer, const TransformOptions& options, std::size_t size) {
  if (stream_) {
    const auto view = [&](int column) { return device_[column].subview(0, size); };
    return [this, transformer, options, input = DeviceCoordinates{view(0), view(1)},
            output = DeviceCoordinates{view(2), view(3)}] {
      transformer.transform_buffers(input, output, *stream_, options);
    };
  }
  return [this, transformer, options, size] {
    const auto span = [&](int column) { return std::span(host_[column]).first(size); };
    transformer.transform({span(0), span(1)}, {span(2), span(3)}, options);
  };
}

Call Track::copy() {
  return [this] {
    for (const int column : {0, 1}) {
      if (stream_) {
        copy_on_device(device_[column], device_[column + 2], *stream_);
      } else {
        std::ranges::copy(host_[column], host_[column + 2].begin());
      }
    }
  };
}

double Track::wall_seconds(const Call& call) const {
  return seconds_of([&] {
    call();
    if (stream_) stream_->synchronize();
  });
}

double Track::typical_seconds(const Call& call) const {
  return median_of([&] {
    if (!stream_) return seconds_of(call);
    // An untimed call keeps the device busy while the host enqueues the timed one.
    call();
    return time_on_device(*stream_, call);
  });
}

}  // namespace warpsmith::measure
