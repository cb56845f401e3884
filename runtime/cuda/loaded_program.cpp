#include "runtime/cuda/loaded_program.h"

#include "base/fail.h"
#include "emit/entry/gpu_columns.h"

namespace warpsmith::runtime::cuda {
namespace {

struct UploadedTable {
  std::shared_ptr<const void> storage;  ///< Keeps the host address, which is the key, from being reused.
  DeviceMemory memory;
};

std::shared_ptr<const UploadedTable> upload_once(const Context& context, const emit::Table& table) {
  struct Uploads {
    std::mutex mutex;
    std::map<std::pair<const Context*, const void*>, std::weak_ptr<const UploadedTable>> tables;
  };
  static auto* const uploads = new Uploads;

  const std::lock_guard lock(uploads->mutex);
  std::erase_if(uploads->tables, [](const auto& entry) { return entry.second.expired(); });
  auto& known = uploads->tables[{&context, table.storage().get()}];
  if (auto uploaded = known.lock()) return uploaded;
  auto uploaded = std::make_shared<const UploadedTable>(
      UploadedTable{table.storage(), allocate_device(context, table.bytes().size())});
  context.upload(uploaded->memory.get(), table.bytes());
  known = uploaded;
  return uploaded;
}

}  // namespace

LoadedProgram::LoadedProgram(Context& context, const Program& program, const emit::ColumnLayout& layout)
    : layout_(layout),
      function_(context.function(layout.key() + program.body().structure(), KernelOptions::entry,
                                 [&] { return program.ptx(context.target(), layout); })),
      block_(program.body().parameters.block) {
  for (const auto& [slot, table] : program.body().parameters.tables) {
    const auto uploaded = upload_once(context, table);
    block_[slot] = uploaded->memory.get();
    tables_.push_back(uploaded);
  }
}

void LoadedProgram::launch(std::span<const Column> columns, std::size_t count, CUstream stream) const {
  constexpr std::size_t points_per_block =
      std::size_t{KernelOptions::threads_per_block} * KernelOptions().points_per_thread;
  constexpr std::size_t max_blocks = 0x7fffffff;
  const std::size_t blocks = (count + points_per_block - 1) / points_per_block;
  if (blocks > max_blocks) fail("{} points are more than one launch can take", count);

  emit::KernelArguments arguments = emit::kernel_arguments(layout_, columns, count, block_.data());
  WARPSMITH_CU(cuLaunchKernel, function_, blocks, 1, 1, KernelOptions::threads_per_block, 1, 1, 0, stream,
               const_cast<void**>(arguments.data()), nullptr);
}

}  // namespace warpsmith::runtime::cuda
