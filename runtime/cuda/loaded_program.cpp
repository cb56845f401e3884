#include "runtime/cuda/loaded_program.h"

#include "base/fail.h"
#include "emit/entry/gpu_columns.h"

namespace warpsmith::runtime::cuda {

LoadedProgram::LoadedProgram(Context& context, const Program& program, const emit::ColumnLayout& layout)
    : layout_(layout),
      function_(context.function(layout.key() + program.body().structure(), KernelOptions::entry,
                                 [&] { return program.ptx(context.target(), layout); })),
      block_(program.body().parameters.block),
      tables_(std::make_unique<DeviceTables>(context)) {
  for (const auto& [slot, table] : program.body().parameters.tables) block_[slot] = tables_->add(table);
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
