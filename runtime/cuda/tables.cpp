#include "runtime/cuda/tables.h"

#include <set>

namespace warpsmith::runtime::cuda {

struct DeviceTables::Uploaded {
  /// Every context's tables, by their host address, and those that a graph has captured.
  struct Register {
    std::mutex mutex;
    std::map<std::pair<const Context*, const void*>, std::weak_ptr<Uploaded>> all;
    std::set<std::shared_ptr<Uploaded>> captured;
  };
  static Register& known() {
    static auto* const immortal = new Register;
    return *immortal;
  }

  std::shared_ptr<const void> storage;  ///< Keeps the host address from being reused.
  RetiredMemory memory;

  Uploaded(const Context& context, const emit::Table& table)
      : storage(table.storage()), memory(context, table.bytes().size()) {
    context.upload(memory.get(), table.bytes());
  }
};

DeviceTables::~DeviceTables() {
  if (last_reads_.empty()) return;
  context_.release([this] {
    for (const auto& [stream, event] : last_reads_) {
      if (driver().cuEventQuery(event.get()) == CUDA_SUCCESS) continue;
      if (driver().cuStreamWaitEvent(context_.retire_stream(), event.get(), 0) == CUDA_SUCCESS) continue;
      driver().cuEventSynchronize(event.get());
    }
  });
}

CUdeviceptr DeviceTables::add(const emit::Table& table) {
  Uploaded::Register& known = Uploaded::known();
  const std::lock_guard lock(known.mutex);
  std::erase_if(known.all, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Uploaded>& shared = known.all[{&context_, table.storage().get()}];
  std::shared_ptr<Uploaded> uploaded = shared.lock();
  if (!uploaded) shared = uploaded = std::make_shared<Uploaded>(context_, table);
  return tables_.emplace_back(std::move(uploaded))->memory.get();
}

void DeviceTables::keep_for(const Stream& stream) {
  if (tables_.empty()) return;
  if (is_capturing(stream)) {
    const std::lock_guard lock(Uploaded::known().mutex);
    Uploaded::known().captured.insert(tables_.begin(), tables_.end());
    return;
  }
  const RelaxedCapture relaxed;
  unsigned long long id = 0;
  WARPSMITH_CU(cuStreamGetId, native(stream), &id);
  const std::lock_guard lock(mutex_);
  if (!last_reads_.contains(id)) {
    // A caller may make a stream for each call, so those that have finished make room.
    constexpr std::size_t few_streams = 32;
    const auto finished = [](const auto& read) {
      return driver().cuEventQuery(read.second.get()) == CUDA_SUCCESS;
    };
    if (last_reads_.size() >= few_streams) std::erase_if(last_reads_, finished);
    last_reads_.emplace(id, create_event(context_, CU_EVENT_DISABLE_TIMING));
  }
  WARPSMITH_CU(cuEventRecord, last_reads_[id].get(), native(stream));
}

}  // namespace warpsmith::runtime::cuda
