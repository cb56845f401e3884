// The members of TransformBody.
#include <cstring>

#include "base/fail.h"
#include "emit/entry/gpu_columns.h"
#include "emit/entry/source.h"

namespace warpsmith {

int TransformBody::dimensions() const { return traced_->input_count(); }

ParameterBlock TransformBody::parameters() const {
  const auto bytes = std::as_bytes(std::span(traced_->parameters.block));
  ParameterBlock block{{bytes.begin(), bytes.end()}, {}};
  for (const auto& [slot, table] : traced_->parameters.tables) {
    const std::size_t offset = slot * sizeof(std::uint64_t);
    std::memset(&block.bytes[offset], 0, sizeof(std::uint64_t));
    block.tables.push_back({offset, table.bytes()});
  }
  return block;
}

std::string TransformBody::kernel(const KernelOptions& options) const {
  if (target_.empty()) fail("PTX is for a GPU: name a target such as sm_90");
  return emit::device_code(*traced_, Target::parse(target_), {}, options);
}

std::string TransformBody::source(const std::string& name) const {
  if (!grid_step_.empty()) {
    fail<Unsupported>(
        "a job with a grid cannot be printed as source, and this one has the step '{}'. Pin an "
        "operation that needs no grid, or launch the job's PTX",
        grid_step_);
  }
  return emit::source_header(*traced_, name);
}

}  // namespace warpsmith
