// A Program made ready to launch in one context.
#pragma once

#include "runtime/cuda/resources.h"
#include "runtime/program.h"

namespace warpsmith::runtime::cuda {

/// x, y, z and t.
inline constexpr std::size_t max_columns = 4;

class LoadedProgram {
 public:
  /// Loads the module and uploads the tables, unless another program in this context has already. The context
  /// must be current, here and for a launch.
  LoadedProgram(Context& context, const Program& program);

  void launch(std::size_t count, std::span<const CUdeviceptr> inputs, std::span<const CUdeviceptr> outputs,
              CUstream stream) const;
  bool has_tables() const { return !tables_.empty(); }

 private:
  CUfunction function_;
  std::vector<std::uint64_t> block_;
  std::vector<std::shared_ptr<const void>> tables_;
};

}  // namespace warpsmith::runtime::cuda
