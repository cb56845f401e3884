// From a call's options to its program: resolves the strategies and traces the body, once for each kind of
// call.
#pragma once

#include <atomic>
#include <shared_mutex>

#include "runtime/executor/program_source.h"
#include "runtime/strategy/resolver.h"

namespace warpsmith::runtime {

/// A resolved call.
struct Prepared {
  std::shared_ptr<const Program> program;
  std::vector<Decision> decisions;
};

class Planner : public ProgramSource {
 public:
  explicit Planner(const projections::Plan& job) : plan(job) {}

  /// A repeated call allocates nothing.
  std::shared_ptr<const Prepared> prepare(const TransformOptions& options,
                                          const projections::Columns& columns, const Processor& processor,
                                          std::optional<std::size_t> size);
  std::shared_ptr<const Program> program_for(const CallColumns& columns, const TransformOptions& options,
                                             const Processor& processor) override;
  emit::PointFunction reference_for(const CallColumns& columns, const TransformOptions& options) override;

  const projections::Plan& plan;

 private:
  struct Known {
    projections::Call call;
    Precision precision;
    Transcendentals transcendentals;
    std::string strategy;
    Processor processor;
    std::size_t min_size, max_size;
    std::shared_ptr<const Prepared> prepared;
    /// The one in the program's parameters.
    std::optional<double> epoch = {};
  };

  bool reads_time(Direction direction);

  /// For each direction; -1 until it is known.
  std::array<std::atomic<int>, 2> reads_time_ = {-1, -1};
  std::shared_mutex mutex_;
  std::vector<Known> known_;
};

}  // namespace warpsmith::runtime
