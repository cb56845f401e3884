// What the copies of a Transformer share.
#pragma once

#include "runtime/crs/lookup.h"
#include "runtime/cuda/executor.h"

namespace warpsmith {

struct Transformer::State {
  explicit State(runtime::Lookup found) : lookup(std::move(found)) {}

  /// For any back end but `automatic`.
  runtime::Executor& executor(Backend backend) {
    if (backend == Backend::cuda) return cuda;
    return backend == Backend::cpu ? static_cast<runtime::Executor&>(cpu) : reference;
  }

  const runtime::Lookup lookup;
  runtime::Planner planner{lookup.plan};
  runtime::CpuExecutor cpu{planner};
  runtime::CudaExecutor cuda{planner};
  runtime::ReferenceExecutor reference{lookup.plan};

  /// For each direction, made on first use.
  struct Descriptions {
    std::mutex mutex;
    std::array<std::optional<Description>, 2> known;
  } descriptions;

  /// The program that operations_taken last ran.
  struct Taken {
    std::mutex mutex;
    projections::Call call;
    std::shared_ptr<const runtime::Program> program;
  } taken;
};

}  // namespace warpsmith
