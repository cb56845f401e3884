#include "runtime/executor/planner.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "runtime/strategy/fitting.h"

namespace warpsmith::runtime {
namespace {

/// Each epoch makes a program of its own, so their number needs a bound.
constexpr std::size_t max_programs = 64;

}  // namespace

std::shared_ptr<const Prepared> Planner::prepare(const TransformOptions& options,
                                                 const projections::Columns& columns,
                                                 const Processor& processor,
                                                 std::optional<std::size_t> size) {
  if (options.epoch && !std::isfinite(*options.epoch)) fail("the epoch must be a finite number of years");
  const projections::Call call{options.direction, columns, options.radians, options.epoch};
  const std::size_t points = size.value_or(std::numeric_limits<std::size_t>::max());
  const auto matches = [&](const Known& known) {
    return known.call == call && known.precision == options.precision &&
           known.transcendentals == options.transcendentals && known.min_size <= points &&
           points <= known.max_size && known.strategy == options.strategy && known.processor == processor;
  };
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = std::ranges::find_if(known_, matches); found != known_.end())
      return found->prepared;
  }

  Resolution resolution = resolve(plan, options, processor, points);
  if (resolution.try_fit) attach_fit(plan, call, resolution);
  auto program = std::make_shared<const Program>(trace_body(plan, call, resolution.assignment));
  auto prepared = std::make_shared<const Prepared>(Prepared{program, std::move(resolution.decisions)});

  const std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find_if(known_, matches); found != known_.end()) return found->prepared;
  if (known_.size() == max_programs) known_.erase(known_.begin());
  known_.push_back({call, options.precision, options.transcendentals, options.strategy, processor,
                    resolution.min_size, resolution.max_size, prepared});
  return prepared;
}

}  // namespace warpsmith::runtime
