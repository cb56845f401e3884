// A Program made ready to launch in one context.
#pragma once

#include "runtime/cuda/tables.h"

namespace warpsmith::runtime::cuda {

class LoadedProgram {
 public:
  /// Loads the module and uploads the tables, unless another program in this context has already.
  LoadedProgram(Context& context, const Program& program, const emit::ColumnLayout& layout);

  /// The columns are in device memory, and have the layout. The context must be current.
  void launch(std::span<const Column> columns, std::size_t count, CUstream stream) const;
  const emit::ColumnLayout& layout() const { return layout_; }
  /// Must follow a launch that the caller does not wait for.
  void keep_tables_for(const Stream& stream) const { tables_->keep_for(stream); }

 private:
  emit::ColumnLayout layout_;
  CUfunction function_;
  std::vector<std::uint64_t> block_;
  std::unique_ptr<DeviceTables> tables_;
};

}  // namespace warpsmith::runtime::cuda
