// The device half of Transformer.
#include <chrono>

#include "base/fail.h"
#include "runtime/cuda/backend_choice.h"
#include "runtime/cuda/borrow.h"
#include "runtime/cuda/workspace.h"

namespace warpsmith {
namespace runtime {

using namespace cuda;

class DeviceState {
 public:
  /// Loads on first use, for which the context must be current. The result lives as long as the program.
  const LoadedProgram& loaded(Context& context, const std::shared_ptr<const Program>& program) {
    const auto find = [&]() -> const LoadedProgram* {
      const auto [first, last] = programs_.equal_range(program);
      for (auto known = first; known != last; ++known) {
        if (known->second.context == &context) return &known->second.loaded;
      }
      return nullptr;
    };
    {
      const std::shared_lock lock(mutex_);
      if (const LoadedProgram* found = find()) return *found;
    }
    // Outside the lock, so that compiling one kernel does not hold up launches of the others.
    ProgramEntry entry{&context, LoadedProgram(context, *program)};
    const std::unique_lock lock(mutex_);
    if (const LoadedProgram* found = find()) return *found;
    // Tables stay even when their program has gone, because a captured graph may still read them.
    std::erase_if(programs_, [](const auto& known) {
      return known.first.expired() && !known.second.loaded.has_tables();
    });
    return programs_.emplace(program, std::move(entry))->second.loaded;
  }

  /// Takes turns with other callers for the context's workspace. Returns the seconds spent, unless some went
  /// on allocating.
  std::optional<double> stream_through(const Context& context, const LoadedProgram& program,
                                       const HostColumns& host, const TransformOptions& options) {
    std::unique_lock all(mutex_);
    SharedWorkspace& shared = workspaces_.try_emplace(&context, context).first->second;
    all.unlock();

    const std::lock_guard turn(shared.mutex);
    if (shared.busy) {
      // Called from the progress callback of the call that is using it.
      Workspace(context).run(program, host, options);
      return {};
    }
    shared.busy = true;
    const std::unique_ptr<bool, void (*)(bool*)> done(&shared.busy, [](bool* busy) { *busy = false; });
    const auto start = std::chrono::steady_clock::now();
    if (shared.workspace.run(program, host, options)) return {};
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  BackendChoice choice;

 private:
  struct ProgramEntry {
    const Context* context;
    LoadedProgram loaded;
  };
  struct SharedWorkspace {
    explicit SharedWorkspace(const Context& context) : workspace(context) {}
    std::recursive_mutex mutex;
    bool busy = false;
    Workspace workspace;
  };

  std::shared_mutex mutex_;
  std::multimap<std::weak_ptr<const Program>, ProgramEntry, std::owner_less<>> programs_;
  std::map<const Context*, SharedWorkspace> workspaces_;
};

namespace {

/// The views of one call, checked as far as that goes without the driver: inputs, then outputs.
class DeviceColumns {
 public:
  DeviceColumns(const DeviceCoordinates& input, const DeviceCoordinates& output)
      : count(input.x.size()),
        columns{input.z.has_value(), input.t.has_value(), output.z.has_value(), output.t.has_value()} {
    add(input, {"input x", "input y", "input z", "input t"});
    add(output, {"output x", "output y", "output z", "output t"});
    for (std::size_t i = columns.input_count(); i < size_; ++i) check_output(i);
  }

  std::span<const NamedView> views() const { return {views_.data(), size_}; }
  std::span<const CUdeviceptr> inputs() const { return std::span(addresses_).first(columns.input_count()); }
  std::span<const CUdeviceptr> outputs() const {
    return std::span(addresses_).subspan(columns.input_count(), columns.output_count());
  }

  const std::size_t count;
  const projections::Columns columns;

 private:
  void add(const DeviceCoordinates& side, const std::array<const char*, max_columns>& names) {
    add(side.x, names[0]);
    add(side.y, names[1]);
    if (side.z) add(*side.z, names[2]);
    if (side.t) add(*side.t, names[3]);
  }

  void add(const DeviceView& view, const char* name) {
    if (view.type() != ElementType::f64) fail("{} must be float64, not {}", name, to_string(view.type()));
    if (view.size() != count) fail("{} has length {}, but input x has length {}", name, view.size(), count);
    addresses_[size_] = view.address();
    views_[size_++] = {&view, name};
  }

  void check_output(std::size_t index) const {
    const char* name = views_[index].name;
    if (views_[index].view->read_only()) fail("{} is read-only", name);
    for (std::size_t other = 0; other < index; ++other) {
      const auto [low, high] = std::minmax(addresses_[index], addresses_[other]);
      if (high - low >= count * sizeof(double)) continue;
      if (other >= inputs().size()) fail("{} overlaps {}", name, views_[other].name);
      if (low != high) {
        fail("{} partly overlaps {}; an output must be an input exactly, or separate from it", name,
             views_[other].name);
      }
    }
  }

  std::array<NamedView, 2 * max_columns> views_;
  std::array<CUdeviceptr, 2 * max_columns> addresses_;
  std::size_t size_ = 0;
};

}  // namespace

std::shared_ptr<DeviceState> make_device_state() { return std::make_shared<DeviceState>(); }

Processor device_processor(const TransformOptions& options) {
  return select_device(options.device).processor;
}

bool device_present() { return static_cast<bool>(cuda_availability()); }

bool device_is_faster(Transformer::State& state, const HostColumns& host, const TransformOptions& options) {
  try {
    if (!state.device->choice.device_is_faster(state, host, options)) return false;
    load_on_device(
        state, state.prepare(options, host.columns, device_processor(options), host.count)->program, options);
    return true;
  } catch (const DeviceError&) {
    // No driver, a GPU that is full or reserved, or a forked child. Nothing is written yet, so the CPU can
    // serve.
    return false;
  }
}

void transform_on_device(Transformer::State& state, const HostColumns& host,
                         const TransformOptions& options) {
  Context& context = Context::select(options.device);
  const auto prepared = state.prepare(options, host.columns, context.device().processor, host.count);
  if (host.count == 0) return;
  const LoadedProgram* program = nullptr;
  context.run([&] { program = &state.device->loaded(context, prepared->program); });
  state.device->choice.observe(host, options, state.device->stream_through(context, *program, host, options));
}

void load_on_device(Transformer::State& state, const std::shared_ptr<const Program>& program,
                    const TransformOptions& options) {
  Context& context = Context::select(options.device);
  context.run([&] { state.device->loaded(context, program); });
}

}  // namespace runtime

void Transformer::transform_buffers(const DeviceCoordinates& input, const DeviceCoordinates& output,
                                    const Stream& stream, const TransformOptions& options) const {
  using namespace runtime;
  const DeviceColumns call(input, output);
  Context& context = borrow(call.views(), stream);
  const auto prepared = state_->prepare(options, call.columns, context.device().processor, call.count);
  if (call.count == 0) return;
  context.run([&] {
    const LoadedProgram& program = state_->device->loaded(context, prepared->program);
    const Producers producers(context, call.views(), stream);
    CUstream queue = native(stream);
    producers.acquire();
    program.launch(call.count, call.inputs(), call.outputs(), queue);
    try {
      producers.hand_back();
    } catch (...) {
      drain_and_rethrow(context, {&queue, 1});
    }
  });
}

}  // namespace warpsmith
