#include "runtime/cuda/backend_choice.h"

#include <algorithm>
#include <chrono>

#include "base/parallel.h"
#include "runtime/cuda/workspace.h"

namespace warpsmith::runtime::cuda {
namespace {

constexpr std::size_t smallest_device_call = 1 << 17;
constexpr std::size_t smallest_observed_call = 1 << 21;
constexpr std::size_t sample_points = 4096;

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

std::size_t column_count(const HostColumns& host) { return host.inputs.size() + host.outputs.size(); }

/// To read the inputs and write the outputs once.
double memory_seconds(const HostColumns& host, int threads) {
  const double bandwidth = std::min(threads * core_memory_bandwidth, total_memory_bandwidth);
  return static_cast<double>(host.count * column_count(host) * sizeof(double)) / bandwidth;
}

double assumed_device_seconds(const HostColumns& host, bool pinned, int threads) {
  const std::size_t one_way = host.count * std::max(host.inputs.size(), host.outputs.size()) * sizeof(double);
  const double bus = static_cast<double>(one_way) / bus_bandwidth;
  // Staging reads and writes every column, which is twice the traffic of transforming it.
  return pinned ? bus : std::max(bus, 2 * memory_seconds(host, threads));
}

bool all_pinned(const HostColumns& host) {
  const auto pinned = [&](const double* column) { return is_pinned(column, host.count); };
  return std::ranges::all_of(host.inputs, pinned) && std::ranges::all_of(host.outputs, pinned);
}

/// Times short runs of points from all over the arrays, since the cost may depend on where a point lies.
double time_one_core(const Program& program, const HostColumns& host) {
  constexpr std::size_t run = 64, runs = sample_points / run;
  std::vector<double> storage(column_count(host) * sample_points);
  std::vector<const double*> inputs;
  std::vector<double*> outputs(host.outputs.size());
  double* next = storage.data();
  for (const double* column : host.inputs) {
    inputs.push_back(next);
    for (std::size_t i = 0; i < runs; ++i) next = std::copy_n(column + i * (host.count / runs), run, next);
  }
  for (std::size_t i = 0; i < host.outputs.size(); ++i) outputs[i] = next + i * sample_points;

  const emit::HostCode& code = program.host_code();
  auto best = std::chrono::duration<double>::max();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    code.run(program.kernel().parameters, inputs, outputs, sample_points, 1);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / sample_points;
}

}  // namespace

double BackendChoice::cpu_seconds(Transformer::State& state, const HostColumns& host,
                                  const TransformOptions& options) {
  const auto program = state.prepare(options, host.columns, host_processor(), host.count)->program;
  std::unique_lock lock(mutex_);
  if (!core_seconds_per_point_.contains(program)) {
    lock.unlock();
    const double measured = time_one_core(*program, host);
    lock.lock();
    std::erase_if(core_seconds_per_point_, [](const auto& known) { return known.first.expired(); });
    core_seconds_per_point_.emplace(program, measured);
  }
  const int threads = thread_count(options);
  const double cores = std::max(1.0, threads * parallel_efficiency);
  return std::max(core_seconds_per_point_[program] * static_cast<double>(host.count) / cores,
                  memory_seconds(host, threads));
}

bool BackendChoice::device_is_faster(Transformer::State& state, const HostColumns& host,
                                     const TransformOptions& options) {
  if (host.count < smallest_device_call) return false;
  const double on_cpu = cpu_seconds(state, host, options);
  const bool running = driver_running();
  const bool pinned = running && all_pinned(host);
  const int threads = thread_count(options);
  {
    const std::lock_guard lock(mutex_);
    const auto seen = device_seconds_per_point_.find({pinned, column_count(host), threads});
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

void BackendChoice::observe(const HostColumns& host, const TransformOptions& options,
                            std::optional<double> seconds) {
  const bool telling = seconds && host.count >= smallest_observed_call && options.chunk_size == 0;
  const bool pinned = telling && all_pinned(host);
  const std::lock_guard lock(mutex_);
  device_used_ = true;
  if (!telling) return;
  const double per_point = *seconds / static_cast<double>(host.count);
  const std::tuple key{pinned, column_count(host), thread_count(options)};
  double& best = device_seconds_per_point_.try_emplace(key, per_point).first->second;
  best = std::min(best, per_point);
}

}  // namespace warpsmith::runtime::cuda
