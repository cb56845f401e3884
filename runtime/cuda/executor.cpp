#include "runtime/cuda/executor.h"

#include <chrono>

#include "runtime/cuda/backend_choice.h"
#include "runtime/cuda/borrow.h"
#include "runtime/cuda/workspace.h"

namespace warpsmith::runtime {

using namespace cuda;

class CudaExecutor::Resources {
 public:
  /// Loads on first use, for which the context must be current. The result lives as long as the program.
  const LoadedProgram& loaded(Context& context, const std::shared_ptr<const Program>& program,
                              const emit::ColumnLayout& layout = {}) {
    const auto find = [&]() -> const LoadedProgram* {
      const auto [first, last] = programs_.equal_range(program);
      for (auto known = first; known != last; ++known) {
        if (known->second.context == &context && known->second.loaded.layout() == layout)
          return &known->second.loaded;
      }
      return nullptr;
    };
    {
      const std::shared_lock lock(mutex_);
      if (const LoadedProgram* found = find()) return *found;
    }
    // Outside the lock, so that compiling one kernel does not hold up launches of the others.
    ProgramEntry entry{&context, LoadedProgram(context, *program, layout)};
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
                                       const CallColumns& host, const TransformOptions& options) {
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

Processor device_processor(const TransformOptions& options) {
  return select_device(options.device).processor;
}

CudaExecutor::CudaExecutor(Planner& planner) : planner_(planner), resources_(std::make_unique<Resources>()) {}

CudaExecutor::~CudaExecutor() = default;

void CudaExecutor::load(const std::shared_ptr<const Program>& program, const TransformOptions& options) {
  Context& context = Context::select(options.device);
  context.run([&] { resources_->loaded(context, program); });
}

void CudaExecutor::run(const CallColumns& columns, const TransformOptions& options) {
  Context& context = Context::select(options.device);
  const auto prepared = planner_.prepare(options, columns.present, context.device().processor, columns.count);
  if (columns.count == 0) return;
  const LoadedProgram* program = nullptr;
  context.run([&] { program = &resources_->loaded(context, prepared->program); });
  resources_->choice.observe(columns, options,
                             resources_->stream_through(context, *program, columns, options));
}

bool CudaExecutor::is_faster_than(CpuExecutor& cpu, const CallColumns& columns,
                                  const TransformOptions& options) {
  try {
    if (!resources_->choice.device_is_faster(cpu, columns, options)) return false;
    load(planner_.prepare(options, columns.present, device_processor(options), columns.count)->program,
         options);
    return true;
  } catch (const DeviceError&) {
    // No driver, a GPU that is full or reserved, or a forked child. Nothing is written yet, so the CPU can
    // serve.
    return false;
  }
}

void CudaExecutor::enqueue(const CallColumns& columns, const Stream& stream,
                           std::span<const Stream> producers, const TransformOptions& options) {
  std::array<NamedMemory, 2 * max_dimensions> memory;
  for (std::size_t i = 0; i < columns.all().size(); ++i) {
    const auto [address, bytes] = extent_of(columns.all()[i], columns.count);
    memory[i] = {address, bytes, columns.name(i)};
  }
  Context& context = borrow(std::span(memory).first(columns.all().size()), stream);
  const auto prepared = planner_.prepare(options, columns.present, context.device().processor, columns.count);
  if (columns.count == 0) return;
  const emit::ColumnLayout layout(columns.all(), columns.present.input_count(),
                                  emit::ColumnLayout::Alignment::matters);
  context.run([&] {
    const LoadedProgram& program = resources_->loaded(context, prepared->program, layout);
    const Producers others(context, producers, stream);
    CUstream queue = native(stream);
    others.acquire();
    program.launch(columns.all(), columns.count, queue);
    try {
      others.hand_back();
    } catch (...) {
      drain_and_rethrow(context, {&queue, 1});
    }
  });
}

}  // namespace warpsmith::runtime
