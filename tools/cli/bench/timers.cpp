// Timing on the CPU by the clock, and on a GPU by CUDA events.
#include <proj.h>

#include <algorithm>
#include <cstring>

#include "base/clock.h"
#include "base/fail.h"
#include "runtime/cuda/measure.h"
#include "tools/cli/bench/bench.h"

namespace warpsmith::cli::bench {
namespace {

/// After one run to warm up, and of fewer runs when they are slow.
double median_of(const std::function<double()>& run) {
  run();
  std::vector<double> samples;
  double total = 0;
  while (samples.size() < 3 || (samples.size() < 15 && total < 0.03)) total += samples.emplace_back(run());
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

class HostTimer : public Timer {
 public:
  explicit HostTimer(std::size_t size) : from_(size), to_(size) {}

  void load(const Points& points) override {
    for (std::size_t i = 0; i < from_.size(); ++i) {
      from_.x[i] = points.x[i % points.size()];
      from_.y[i] = points.y[i % points.size()];
    }
  }

  double copy() override {
    return median_of([&] {
      return seconds_of([&] {
        std::ranges::copy(from_.x, to_.x.begin());
        std::ranges::copy(from_.y, to_.y.begin());
      });
    });
  }

  double transform(const Transformer& transformer, const TransformOptions& options) override {
    return median_of(
        [&] { return seconds_of([&] { transformer.transform(from_.input(), to_.output(), options); }); });
  }

 private:
  Points from_, to_;
};

class DeviceTimer : public Timer {
 public:
  explicit DeviceTimer(std::size_t size)
      : from_{column(size), column(size)}, to_{column(size), column(size)} {}

  void load(const Points& points) override {
    for (const auto& [values, view] : {std::pair(&points.x, from_.x), std::pair(&points.y, from_.y)}) {
      const std::size_t given = std::min(points.size(), view.size());
      runtime::cuda::copy_to_device(std::as_bytes(std::span(*values).first(given)), view.subview(0, given),
                                    stream_);
      for (std::size_t done = given; done < view.size(); done *= 2) {
        const std::size_t count = std::min(done, view.size() - done);
        runtime::cuda::copy_on_device(view.subview(0, count), view.subview(done, count), stream_);
      }
    }
    stream_.synchronize();
  }

  double copy() override {
    return timed([&] {
      runtime::cuda::copy_on_device(from_.x, to_.x, stream_);
      runtime::cuda::copy_on_device(from_.y, to_.y, stream_);
    });
  }

  double transform(const Transformer& transformer, const TransformOptions& options) override {
    return timed([&] { transformer.transform_buffers(from_, to_, stream_, options); });
  }

 private:
  static DeviceView column(std::size_t size) { return DeviceBuffer(size * sizeof(double)).view(); }

  double timed(const std::function<void()>& enqueue) {
    return median_of([&] {
      // The device is kept busy ahead of the first event, so that the host's share of a call is not counted.
      enqueue();
      return runtime::cuda::time_on_device(stream_, enqueue);
    });
  }

  runtime::cuda::OwnedStream stream_;
  DeviceCoordinates from_, to_;
};

}  // namespace

std::unique_ptr<Timer> make_timer(Backend backend, std::size_t size) {
  if (backend == Backend::cuda) return std::make_unique<DeviceTimer>(size);
  return std::make_unique<HostTimer>(size);
}

double time_first_result(const Case& pair, const TransformOptions& options) {
  Points points = random_points(pair.box, 1000);
  if (options.backend != Backend::cuda) {
    return seconds_of([&] {
      Transformer::from_crs(pair.source, pair.target).transform(points.input(), points.output(), options);
    });
  }
  // The driver has started, and the points are on the device, before the clock does.
  const DeviceBuffer x = DeviceBuffer::from(points.x), y = DeviceBuffer::from(points.y);
  return seconds_of([&] {
    const DeviceCoordinates both{x.view(), y.view()};
    Transformer::from_crs(pair.source, pair.target).transform_buffers(both, both, {}, options);
    Stream().synchronize();
  });
}

Proj::Proj(const Case& pair)
    : context_(proj_context_create(),
               [](void* context) { proj_context_destroy(static_cast<PJ_CONTEXT*>(context)); }) {
  auto* context = static_cast<PJ_CONTEXT*>(context_.get());
  proj_context_set_enable_network(context, 0);
  const auto owned = [](PJ* object) { return std::shared_ptr<PJ>(object, proj_destroy); };
  const auto found =
      owned(proj_create_crs_to_crs(context, pair.source.c_str(), pair.target.c_str(), nullptr));
  if (found) operation_ = owned(proj_normalize_for_visualization(context, found.get()));
  if (!operation_) fail("PROJ has no transformation from {} to {}", pair.source, pair.target);
}

double Proj::transform(Direction direction, Points& points) const {
  return seconds_of([&] {
    proj_trans_generic(static_cast<PJ*>(operation_.get()), direction == Direction::forward ? PJ_FWD : PJ_INV,
                       points.x.data(), sizeof(double), points.size(), points.y.data(), sizeof(double),
                       points.size(), nullptr, 0, 0, nullptr, 0, 0);
  });
}

std::string Proj::version() { return proj_info().version; }

}  // namespace warpsmith::cli::bench
