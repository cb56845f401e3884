#include "runtime/cuda/executor.h"

#include <shared_mutex>

#include "base/clock.h"
#include "base/fail.h"
#include "runtime/cuda/backend_choice.h"
#include "runtime/cuda/borrow.h"
#include "runtime/cuda/workspace.h"

namespace warpsmith::runtime {

using namespace cuda;

class CudaExecutor::Resources {
 public:
  /// Loads on first use. The result lives as long as the program.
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
    std::erase_if(programs_, [](const auto& known) { return known.first.expired(); });
    return programs_.emplace(program, std::move(entry))->second.loaded;
  }

  BackendChoice choice;

 private:
  struct ProgramEntry {
    const Context* context;
    LoadedProgram loaded;
  };

  std::shared_mutex mutex_;
  std::multimap<std::weak_ptr<const Program>, ProgramEntry, std::owner_less<>> programs_;
};

Processor device_processor(const TransformOptions& options) {
  return select_device(options.device).processor;
}

CudaExecutor::CudaExecutor(ProgramSource& source)
    : source_(source), resources_(std::make_unique<Resources>()) {}

CudaExecutor::~CudaExecutor() = default;

void CudaExecutor::load(const std::shared_ptr<const Program>& program, const TransformOptions& options) {
  resources_->loaded(Context::select(options.device), program);
}

void CudaExecutor::run(const CallColumns& columns, const TransformOptions& options) {
  Context& context = Context::select(options.device);
  const auto chosen = source_.program_for(columns, options, context.device().processor);
  if (columns.count == 0) return;
  const LoadedProgram& program = resources_->loaded(context, chosen);
  Loan<Workspace> workspace(context);
  bool grew = false;
  const double seconds = seconds_of([&] { grew = workspace->run(program, columns, options); });
  // The time of a call that allocated says nothing about the next.
  resources_->choice.observe(columns, options, grew ? std::nullopt : std::optional(seconds));
}

bool CudaExecutor::is_faster_than(CpuExecutor& cpu, const CallColumns& columns,
                                  const TransformOptions& options) {
  try {
    if (!resources_->choice.device_is_faster(cpu, columns, options)) return false;
    load(source_.program_for(columns, options, device_processor(options)), options);
    return true;
  } catch (const DeviceError&) {
    // No driver, a GPU that is full or reserved, or a forked child. Nothing is written yet, so the CPU can
    // serve.
    return false;
  }
}

void CudaExecutor::enqueue(const CallColumns& columns, const Stream& stream,
                           std::span<const Stream> producers, const TransformOptions& options) {
  std::array<NamedMemory, max_columns> memory;
  for (std::size_t i = 0; i < columns.all().size(); ++i) {
    const auto [address, bytes] = extent_of(columns.all()[i], columns.count);
    memory[i] = {address, bytes, columns.name(i)};
  }
  Context& context = borrow(std::span(memory).first(columns.all().size()), stream);
  const auto chosen = source_.program_for(columns, options, context.device().processor);
  if (columns.count == 0) return;
  const emit::ColumnLayout layout(columns.all(), static_cast<int>(columns.inputs().size()),
                                  emit::ColumnLayout::Alignment::matters);
  const LoadedProgram& program = resources_->loaded(context, chosen, layout);
  context.run_for(stream, [&] {
    const Producers others(context, producers, stream);
    CUstream queue = native(stream);
    others.acquire();
    program.launch(columns.all(), columns.count, queue);
    try {
      program.keep_tables_for(stream);
      others.hand_back();
    } catch (...) {
      drain_and_rethrow(context, {&queue, 1});
    }
  });
}

Backend run_on_host(CpuExecutor& cpu, CudaExecutor& cuda, ReferenceExecutor& reference,
                    const CallColumns& columns, const TransformOptions& options) {
  if (options.threads < 0) fail("threads is {}; use 0 for all cores", options.threads);
  Backend backend = options.backend;
  if (backend == Backend::automatic)
    backend = cuda.is_faster_than(cpu, columns, options) ? Backend::cuda : Backend::cpu;
  Executor& on_cpu = backend == Backend::cpu ? static_cast<Executor&>(cpu) : reference;
  (backend == Backend::cuda ? cuda : on_cpu).run(columns, options);
  return backend;
}

}  // namespace warpsmith::runtime
