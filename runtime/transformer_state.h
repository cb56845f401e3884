// What the copies of a Transformer share, and the seam between its host and device halves.
#pragma once

#include <shared_mutex>

#include "runtime/crs/lookup.h"
#include "runtime/program.h"
#include "runtime/strategy/resolver.h"

namespace warpsmith {
namespace runtime {

/// Host columns that were checked, in the kernel's order.
struct HostColumns {
  projections::Columns columns;
  std::vector<const double*> inputs;
  std::vector<double*> outputs;
  std::size_t count = 0;
};

/// Throws InvalidInput for unequal lengths, and for an output that overlaps another or part of an input.
HostColumns check_columns(const Coordinates<const double>& input, const Coordinates<double>& output);

/// A resolved call.
struct Prepared {
  std::shared_ptr<const Program> program;
  std::vector<Decision> decisions;
};

// The device half.

/// Loaded kernels, uploaded tables and the chunk workspaces of one Transformer.
class DeviceState;
std::shared_ptr<DeviceState> make_device_state();

/// The device that the options select. Throws DeviceError when there is none.
Processor device_processor(const TransformOptions& options);
/// Whether a usable GPU exists. Loads the driver.
bool device_present();
/// Whether a GPU would finish these host arrays sooner than the CPU. Does not load the driver for a small
/// call.
bool device_is_faster(Transformer::State& state, const HostColumns& host, const TransformOptions& options);
/// Streams host arrays through the GPU, reporting progress.
void transform_on_device(Transformer::State& state, const HostColumns& host, const TransformOptions& options);
/// Loads the program on the device that the options select.
void load_on_device(Transformer::State& state, const std::shared_ptr<const Program>& program,
                    const TransformOptions& options);

}  // namespace runtime

struct Transformer::State {
  explicit State(runtime::Lookup found) : lookup(std::move(found)) {}

  /// Resolves and traces on first use. A repeated call allocates nothing.
  std::shared_ptr<const runtime::Prepared> prepare(const TransformOptions& options,
                                                   const projections::Columns& columns,
                                                   const runtime::Processor& processor,
                                                   std::optional<std::size_t> size);

  const runtime::Lookup lookup;
  const std::shared_ptr<runtime::DeviceState> device = runtime::make_device_state();

 private:
  struct Entry {
    projections::Call call;
    Precision precision;
    Transcendentals transcendentals;
    std::string strategy;
    runtime::Processor processor;
    std::size_t min_size, max_size;
    std::shared_ptr<const runtime::Prepared> prepared;
  };
  std::shared_mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace warpsmith
