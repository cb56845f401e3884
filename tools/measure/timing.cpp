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
  if (backend == Backend::cuda) stream_.emplace();
  allocate();
}

void Track::allocate() {
  const auto on_device = [&] { return DeviceBuffer(capacity_ * sizeof(double)).view(); };
  while (std::ssize(device_) + std::ssize(host_) < axes()) {
    if (stream_) {
      device_.push_back({on_device(), on_device()});
    } else {
      host_.push_back({std::vector<double>(capacity_), std::vector<double>(capacity_)});
    }
  }
}

void Track::load(const Points& points) {
  heights_ = !points.z.empty();
  allocate();
  const std::array<std::span<const double>, 3> columns = {points.x, points.y, points.z};
  for (std::size_t start = 0; start < capacity_; start += points.size()) {
    const std::size_t count = std::min(points.size(), capacity_ - start);
    for (int axis = 0; axis < axes(); ++axis) {
      const std::span<const double> values = columns[axis].first(count);
      if (!stream_) {
        std::ranges::copy(values, host_[axis][0].data() + start);
      } else if (start == 0) {
        copy_to_device(std::as_bytes(values), device_[axis][0].subview(0, count), *stream_);
      } else {
        copy_on_device(device_[axis][0].subview(0, count), device_[axis][0].subview(start, count), *stream_);
      }
    }
  }
  if (stream_) stream_->synchronize();
}

Call Track::transform(const Transformer& transformer, const TransformOptions& options, std::size_t size) {
  if (stream_) {
    const auto side = [&](int index) {
      DeviceCoordinates views{device_[0][index].subview(0, size), device_[1][index].subview(0, size)};
      if (heights_) views.z = device_[2][index].subview(0, size);
      return views;
    };
    return [this, transformer, options, input = side(0), output = side(1)] {
      transformer.transform_buffers(input, output, *stream_, options);
    };
  }
  return [this, transformer, options, size] {
    const auto span = [&](int axis, int side) {
      return axis < axes() ? std::span(host_[axis][side]).first(size) : std::span<double>();
    };
    transformer.transform({span(0, 0), span(1, 0), span(2, 0)}, {span(0, 1), span(1, 1), span(2, 1)},
                          options);
  };
}

Call Track::copy() {
  return [this] {
    for (int axis = 0; axis < axes(); ++axis) {
      if (stream_) {
        copy_on_device(device_[axis][0], device_[axis][1], *stream_);
      } else {
        std::ranges::copy(host_[axis][0], host_[axis][1].begin());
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
