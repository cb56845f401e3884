#include "runtime/executor/planner.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "projections/body/effects.h"
#include "runtime/strategy/fitting.h"

namespace warpsmith::runtime {
namespace {

/// Options can be combined in many ways, and each program may hold memory on a device.
constexpr std::size_t max_programs = 64;

}  // namespace

std::shared_ptr<const Prepared> Planner::prepare(const TransformOptions& options,
                                                 const projections::Columns& columns,
                                                 const Processor& processor,
                                                 std::optional<std::size_t> size) {
  if (options.epoch && !std::isfinite(*options.epoch)) fail("the epoch must be a finite number of years");
  // One trace serves every epoch, which is put into its parameters afterwards.
  const bool epoch = options.epoch && !columns.t_in && (columns.t_out || reads_time(options.direction));
  const projections::Call call{options.direction, columns, options.radians,
                               epoch ? std::optional(0.0) : std::nullopt, options.tolerance};
  const std::size_t points = size.value_or(std::numeric_limits<std::size_t>::max());
  const auto matches = [&](const Known& known) {
    return known.call == call && known.precision == options.precision &&
           known.transcendentals == options.transcendentals && known.min_size <= points &&
           points <= known.max_size && known.strategy == options.strategy && known.processor == processor;
  };
  std::optional<Known> known;
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = std::ranges::find_if(known_, matches); found != known_.end()) {
      if (!epoch || found->epoch == options.epoch) return found->prepared;
      known = *found;
    }
  }

  if (!known) {
    Resolution resolution = resolve(plan, options, processor, points);
    if (resolution.try_fit) attach_fit(plan, call, resolution);
    auto program = std::make_shared<const Program>(trace_body(plan, call, resolution.assignment));
    known = {call,
             options.precision,
             options.transcendentals,
             options.strategy,
             processor,
             resolution.min_size,
             resolution.max_size,
             std::make_shared<const Prepared>(Prepared{program, std::move(resolution.decisions)})};
  }
  if (epoch) {
    const Prepared& other = *known->prepared;
    known->prepared =
        std::make_shared<const Prepared>(Prepared{other.program->adjusted(*options.epoch), other.decisions});
    known->epoch = options.epoch;
  }

  const std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find_if(known_, matches); found != known_.end()) {
    if (found->epoch != known->epoch) *found = *known;
    return found->prepared;
  }
  if (known_.size() == max_programs) known_.erase(known_.begin());
  return known_.emplace_back(*known).prepared;
}

std::shared_ptr<const Program> Planner::program_for(const CallColumns& columns,
                                                    const TransformOptions& options,
                                                    const Processor& processor) {
  return prepare(options, columns.present, processor, columns.count)->program;
}

emit::PointFunction Planner::reference_for(const CallColumns& columns, const TransformOptions& options) {
  return make_reference(plan, {options.direction, columns.present, options.radians, options.epoch});
}

bool Planner::reads_time(Direction direction) {
  std::atomic<int>& answer = reads_time_[direction == Direction::inverse];
  if (answer < 0) {
    Description description;
    describe_effects(plan, direction, description);
    answer = description.reads_t;
  }
  return answer != 0;
}

}  // namespace warpsmith::runtime
