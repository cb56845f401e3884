// What the back ends have in common. A Transformer or a ColumnFunction has one executor for each.
#pragma once

#include "runtime/executor/program_source.h"

namespace warpsmith::runtime {

/// Every member may be called from many threads at once.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Does now what the first call of the program on separate arrays of doubles would have to do.
  virtual void load(const std::shared_ptr<const Program>& program, const TransformOptions& options) = 0;
  /// Transforms columns of host memory, and reports its progress.
  virtual void run(const CallColumns& columns, const TransformOptions& options) = 0;
};

/// Tells the options' callback, if there is one. Throws Cancelled when that asks to stop.
void report_progress(const TransformOptions& options, std::size_t done, std::size_t total);

/// Calls `work(first, count)` for each chunk of the points, and reports the progress after it.
void in_chunks(std::size_t total, std::size_t usual_chunk, const TransformOptions& options,
               const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace warpsmith::runtime
