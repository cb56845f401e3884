// A Program made ready to launch in one context.
#pragma once

#include "runtime/cuda/resources.h"
#include "runtime/executor/program.h"

namespace warpsmith::runtime::cuda {

class LoadedProgram {
 public:
  /// Loads the module and uploads the tables, unless another program in this context has already. The context
  /// must be current, here and for a launch.
  LoadedProgram(Context& context, const Program& program, const emit::ColumnLayout& layout);

  /// The columns are in device memory, and have the layout.
  void launch(std::span<const Column> columns, std::size_t count, CUstream stream) const;
  const emit::ColumnLayout& layout() const { return layout_; }
  bool has_tables() const { return !tables_.empty(); }

 private:
  emit::ColumnLayout layout_;
  CUfunction function_;
  std::vector<std::uint64_t> block_;
  std::vector<std::shared_ptr<const void>> tables_;
};

}  // namespace warpsmith::runtime::cuda
