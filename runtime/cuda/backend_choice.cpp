#include "runtime/cuda/backend_choice.h"

#include <algorithm>

#include "base/parallel.h"
#include "runtime/cuda/workspace.h"

namespace warpsmith::runtime::cuda {
namespace {

constexpr std::size_t smallest_device_call = 1 << 17;
constexpr std::size_t smallest_observed_call = 1 << 21;

// Typical of a server with PCIe 4 or 5. Bandwidths are bytes a second; those of memory count reads and
// writes.
constexpr double bus_bandwidth = 30e9;
constexpr double core_memory_bandwidth = 16e9;
constexpr double total_memory_bandwidth = 100e9;
constexpr double call_seconds = 100e-6;
constexpr double kernel_set_up_seconds = 0.2;
constexpr double driver_start_seconds = 0.5;
/// Cores that share a job each run slower than one that has the caches and the power budget to itself.
constexpr double parallel_efficiency = 0.75;

int thread_count(const TransformOptions& options) {
  const int cores = core_count();
  return options.threads > 0 ? std::min(options.threads, cores) : cores;
}

/// To read the inputs and write the outputs once.
double memory_seconds(const CallColumns& host, int threads) {
  const double bandwidth = std::min(threads * core_memory_bandwidth, total_memory_bandwidth);
  return static_cast<double>(host.count * host.all().size() * sizeof(double)) / bandwidth;
}

double assumed_device_seconds(const CallColumns& host, bool pinned, int threads) {
  const std::size_t one_way =
      host.count * std::max(host.inputs().size(), host.outputs().size()) * sizeof(double);
  const double bus = static_cast<double>(one_way) / bus_bandwidth;
  // Staging reads and writes every column, which is twice the traffic of transforming it.
  return pinned ? bus : std::max(bus, 2 * memory_seconds(host, threads));
}

bool all_pinned(const CallColumns& host) {
  return std::ranges::all_of(host.all(), [&](const Column& column) { return is_pinned(column, host.count); });
}

double cpu_seconds(CpuExecutor& cpu, const CallColumns& host, const TransformOptions& options) {
  const int threads = thread_count(options);
  const double cores = std::max(1.0, threads * parallel_efficiency);
  return std::max(cpu.sample(host, options) * static_cast<double>(host.count) / cores,
                  memory_seconds(host, threads));
}

}  // namespace

bool BackendChoice::device_is_faster(CpuExecutor& cpu, const CallColumns& host,
                                     const TransformOptions& options) {
  if (host.count < smallest_device_call) return false;
  const double on_cpu = cpu_seconds(cpu, host, options);
  const bool running = driver_running();
  const bool pinned = running && all_pinned(host);
  const int threads = thread_count(options);
  {
    const std::lock_guard lock(mutex_);
    const auto seen = device_seconds_per_point_.find({pinned, host.all().size(), threads});
    const double on_device = call_seconds + (seen == device_seconds_per_point_.end()
                                                 ? assumed_device_seconds(host, pinned, threads)
                                                 : seen->second * static_cast<double>(host.count));
    if (on_device >= on_cpu) return false;
    // Setting up pays only over enough work. Doing it once the savings forgone equal its cost is never more
    // than twice as slow as knowing the future.
    forgone_seconds_ += on_cpu - on_device;
    const double set_up = device_used_ ? 0 : kernel_set_up_seconds + (running ? 0 : driver_start_seconds);
    if (forgone_seconds_ < set_up) return false;
    forgone_seconds_ = 0;
  }
  return true;
}

void BackendChoice::observe(const CallColumns& host, const TransformOptions& options,
                            std::optional<double> seconds) {
  const bool telling = seconds && host.count >= smallest_observed_call && options.chunk_size == 0;
  const bool pinned = telling && all_pinned(host);
  const std::lock_guard lock(mutex_);
  device_used_ = true;
  if (!telling) return;
  const double per_point = *seconds / static_cast<double>(host.count);
  const std::tuple key{pinned, host.all().size(), thread_count(options)};
  double& best = device_seconds_per_point_.try_emplace(key, per_point).first->second;
  best = std::min(best, per_point);
}

}  // namespace warpsmith::runtime::cuda
