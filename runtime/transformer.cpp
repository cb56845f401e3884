// Transformer's construction and introspection, and the programs that its calls have needed.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "runtime/strategy/fitting.h"
#include "runtime/workload.h"

namespace warpsmith {
namespace {

/// Each epoch makes a program of its own, so their number needs a bound.
constexpr std::size_t max_programs = 64;

}  // namespace

std::shared_ptr<const runtime::Prepared> Transformer::State::prepare(const TransformOptions& options,
                                                                     const projections::Columns& columns,
                                                                     const runtime::Processor& processor,
                                                                     std::optional<std::size_t> size) {
  if (options.epoch && !std::isfinite(*options.epoch)) fail("the epoch must be a finite number of years");
  const projections::Call call{options.direction, columns, options.radians, options.epoch};
  const std::size_t points = size.value_or(std::numeric_limits<std::size_t>::max());
  const auto matches = [&](const Entry& entry) {
    return entry.call == call && entry.precision == options.precision &&
           entry.transcendentals == options.transcendentals && entry.min_size <= points &&
           points <= entry.max_size && entry.strategy == options.strategy && entry.processor == processor;
  };
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = std::ranges::find_if(entries_, matches); found != entries_.end())
      return found->prepared;
  }

  runtime::Resolution resolution = runtime::resolve(lookup.plan, options, processor, points);
  if (resolution.try_fit) runtime::attach_fit(lookup.plan, call, resolution);
  auto program = std::make_shared<const runtime::Program>(trace_body(lookup.plan, call, resolution.assignment));
  auto prepared =
      std::make_shared<const runtime::Prepared>(runtime::Prepared{program, std::move(resolution.decisions)});

  const std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find_if(entries_, matches); found != entries_.end())
    return found->prepared;
  if (entries_.size() == max_programs) entries_.erase(entries_.begin());
  entries_.push_back({call, options.precision, options.transcendentals, options.strategy, processor,
                      resolution.min_size, resolution.max_size, prepared});
  return prepared;
}

Transformer Transformer::from_crs(const std::string& source, const std::string& target,
                                  const CrsOptions& options) {
  return Transformer(std::make_shared<State>(runtime::look_up_crs(source, target, options)));
}

Transformer Transformer::from_pipeline(const std::string& pipeline,
                                       const std::optional<Bounds>& area_of_interest) {
  return Transformer(std::make_shared<State>(runtime::look_up_pipeline(pipeline, area_of_interest)));
}

const std::vector<OperationInfo>& Transformer::operations() const { return state_->lookup.operations; }

const std::vector<std::string>& Transformer::warnings() const { return state_->lookup.warnings; }

std::optional<Bounds> Transformer::area_of_use(Direction direction) const {
  std::optional<Bounds> all;
  for (const projections::Candidate& candidate : state_->lookup.plan.candidates) {
    std::optional<Bounds> box =
        direction == Direction::forward ? candidate.source_area : candidate.target_area;
    if (!box) continue;
    if (all) {
      // Around boxes of which one crosses the antimeridian, the plain choice is every longitude.
      for (Bounds* each : {&*all, &*box}) {
        if (each->xmin > each->xmax) std::tie(each->xmin, each->xmax) = std::pair(-180.0, 180.0);
        if (each->ymin > each->ymax) std::tie(each->ymin, each->ymax) = std::pair(-180.0, 180.0);
      }
      box = {std::min(all->xmin, box->xmin), std::min(all->ymin, box->ymin), std::max(all->xmax, box->xmax),
             std::max(all->ymax, box->ymax)};
    }
    all = box;
  }
  return all;
}

Explanation Transformer::explain_strategy(const TransformOptions& options, const Workload& workload) const {
  return {operations(), runtime::prepare(*this, options, workload)->decisions};
}

void Transformer::compile(const TransformOptions& options, const Workload& workload) const {
  TransformOptions each = options;
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    each.direction = direction;
    // A forced strategy may exist for one direction only.
    if (!options.strategy.empty() && direction != options.direction) continue;
    const std::shared_ptr<const runtime::Program> program = runtime::prepare(*this, each, workload)->program;
    if (runtime::processor_of(workload, each).kind == runtime::Processor::Kind::cpu) {
      program->host_code();
    } else if (workload.device.empty() || workload.device == "cuda") {
      runtime::load_on_device(*state_, program, each);
    } else {
      program->ptx(Target::parse(workload.device));
    }
  }
}

std::string Transformer::ptx(const TransformOptions& options, const Workload& workload) const {
  const auto [program, target] = runtime::prepare_for_gpu(*this, options, workload);
  return program->ptx(target);
}

}  // namespace warpsmith
