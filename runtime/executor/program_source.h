// What an executor asks for the code of a call: a transformer's planner, or a function with one body.
#pragma once

#include "runtime/executor/call_columns.h"
#include "runtime/executor/program.h"
#include "warpsmith/strategies.h"

namespace warpsmith::runtime {

/// Every member may be called from many threads at once.
class ProgramSource {
 public:
  virtual ~ProgramSource() = default;

  virtual std::shared_ptr<const Program> program_for(const CallColumns& columns,
                                                     const TransformOptions& options,
                                                     const Processor& processor) = 0;
  /// The same call on one point, in quadruple precision.
  virtual emit::PointFunction reference_for(const CallColumns& columns, const TransformOptions& options) = 0;
};

}  // namespace warpsmith::runtime
