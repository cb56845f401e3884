// The two back ends that need no GPU.
#pragma once

#include "runtime/executor/executor.h"

namespace warpsmith::runtime {

/// SIMD code, on all cores.
class CpuExecutor : public Executor {
 public:
  explicit CpuExecutor(ProgramSource& source) : source_(source) {}

  void load(const std::shared_ptr<const Program>& program, const TransformOptions& options) override;
  void run(const CallColumns& columns, const TransformOptions& options) override;
  /// The seconds that one core takes for a point of this call, timed on a sample. Writes to no output.
  double sample(const CallColumns& columns, const TransformOptions& options);

 private:
  ProgramSource& source_;
  std::mutex mutex_;
  std::map<std::weak_ptr<const Program>, double, std::owner_less<>> samples_;
};

/// The formulas in quadruple precision, point by point.
class ReferenceExecutor : public Executor {
 public:
  explicit ReferenceExecutor(ProgramSource& source) : source_(source) {}

  void load(const std::shared_ptr<const Program>& /*program*/, const TransformOptions& /*options*/) override {
  }
  void run(const CallColumns& columns, const TransformOptions& options) override;

 private:
  ProgramSource& source_;
};

}  // namespace warpsmith::runtime
