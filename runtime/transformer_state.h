// What the copies of a Transformer share.
#pragma once

#include "runtime/crs/lookup.h"
#include "runtime/cuda/executor.h"
#include "runtime/executor/planner.h"

namespace warpsmith {

struct Transformer::State {
  explicit State(runtime::Lookup found) : lookup(std::move(found)) {}

  const runtime::Lookup lookup;
  runtime::Planner planner{lookup.plan};
  runtime::CpuExecutor cpu{planner};
  runtime::CudaExecutor cuda{planner};
  runtime::ReferenceExecutor reference{planner};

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
