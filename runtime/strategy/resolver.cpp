// The rules that turn a plan, a processor, a policy, a precision and a size into decisions.
#include "runtime/strategy/resolver.h"

#include <algorithm>

#include "base/fail.h"
#include "runtime/strategy/qualifications.h"
#include "runtime/strategy/registry.h"

namespace warpsmith::runtime {
namespace {

using projections::Stage;
using Role = Implementation::Role;

/// Accepted as strategies beside the IDs.
constexpr std::string_view all_native = "native", all_general = "general";

/// A stage under the names that the registry uses.
struct Subject {
  std::string family, operation;
  /// Null for the plan as a whole.
  const Stage* stage = nullptr;
};

Subject subject_of(const Stage& stage) {
  if (stage.kind() == projections::Step::Kind::geocentric)
    return {stage.strategy_family(), "datum_shift", &stage};
  return {stage.family, stage.direction == Direction::forward ? "forward" : "inverse", &stage};
}

/// An implementation with the reason for it, or null with the reason against.
struct Choice {
  const Implementation* implementation = nullptr;
  std::string reason;
  bool fallback = false;
};

class Resolver {
 public:
  Resolver(const TransformOptions& options, const Processor& processor, std::optional<std::size_t> size,
           std::span<const Implementation> implementations, std::span<const Qualification> qualifications)
      : options_(options),
        processor_(processor),
        size_(size),
        implementations_(implementations),
        qualifications_(qualifications) {
    if (options.precision == Precision::fp32) {
      precision_ = "fp32";
      result_.assignment.format = emit::Format::fp32;
    } else if (options.precision == Precision::ds) {
      precision_ = "ds";
      result_.assignment.format = emit::Format::ds;
    }
    if (options.strategy.empty() || options.strategy == all_native || options.strategy == all_general) return;
    for (const Implementation& each : implementations) {
      if (each.info.implementation_id == options.strategy) forced_ = &each;
    }
    if (!forced_) fail("unknown strategy '{}'; `warpsmith strategies` lists them", options.strategy);
  }

  Resolution run(const projections::Plan& plan) && {
    for (const projections::Candidate& candidate : plan.candidates) {
      auto& strategies = result_.assignment.stages.emplace_back();
      for (const Stage& stage : candidate.pipeline.stages_for(options_.direction)) {
        strategies.push_back(stage.has_strategies() ? decide(stage) : nullptr);
      }
    }
    if (!result_.decisions.empty() && every_stage_general_) decide_fit();
    if (forced_ && forced_->role != Role::native && !forced_applies_) {
      fail<Unsupported>("the strategy {} does not apply to this job: {}", options_.strategy,
                        forced_obstacle_);
    }
    return std::move(result_);
  }

 private:
  const projections::Strategy* decide(const Stage& stage) {
    const Subject subject = subject_of(stage);
    const Choice choice = options_.strategy.empty() ? by_policy(subject) : by_force(subject);
    record(subject, choice);
    const Role role = choice.implementation ? choice.implementation->role : Role::native;
    every_stage_general_ &= role == Role::general;
    return choice.implementation ? choice.implementation->strategy : nullptr;
  }

  void decide_fit() {
    const Subject subject{"pipeline", "fit"};
    Choice choice;
    if (options_.strategy.empty()) {
      choice = by_policy(subject);
    } else if (is_forced(Role::fitted)) {
      choice = {forced_, "forced"};
      forced_applies_ = true;
    }
    result_.try_fit = choice.implementation != nullptr;
    if (result_.try_fit) record(subject, choice);
  }

  void record(const Subject& subject, const Choice& choice) {
    const char* native_id = processor_.kind == Processor::Kind::cuda ? native_gpu_id : native_cpu_id;
    Decision decision{subject.family, subject.operation,
                      choice.implementation ? choice.implementation->info.implementation_id : native_id,
                      choice.fallback, choice.reason};
    const auto same = [&](const Decision& other) {
      return other.family == decision.family && other.operation == decision.operation &&
             other.implementation_id == decision.implementation_id && other.reason == decision.reason;
    };
    if (std::ranges::none_of(result_.decisions, same)) result_.decisions.push_back(std::move(decision));
  }

  static bool is_for(const Implementation& implementation, const Subject& subject) {
    const StrategyInfo& info = implementation.info;
    return info.family == subject.family && (info.direction == "both" || info.direction == subject.operation);
  }

  /// Why an implementation of the right family and direction cannot compute the stage; empty when it can.
  std::string obstacle(const Implementation& implementation, const Subject& subject) const {
    const StrategyInfo& info = implementation.info;
    if (std::ranges::find(info.precisions, precision_) == info.precisions.end()) {
      return fmt::format("{} is not available in {}", info.implementation_id, precision_);
    }
    if (implementation.role == Role::guarded && !implementation.strategy->covers(*subject.stage)) {
      return fmt::format("{} covers only {}", info.implementation_id, info.domain);
    }
    return "";
  }

  bool is_forced(Role role) const { return forced_ && forced_->role == role; }

  Choice by_force(const Subject& subject) {
    if (options_.strategy == all_native || is_forced(Role::native)) return {nullptr, "forced"};
    for (const Implementation& each : implementations_) {
      const bool wanted = is_forced(Role::guarded) ? &each == forced_ : each.role == Role::general;
      if (!wanted || !is_for(each, subject)) continue;
      if (std::string cause = obstacle(each, subject); !cause.empty()) {
        if (each.role == Role::general) fail<Unsupported>("cannot force {}: {}", options_.strategy, cause);
        forced_obstacle_ = cause;
        return {nullptr, std::move(cause), true};
      }
      // A general ID stands for all of them, so it serves for the way back too.
      forced_applies_ |= forced_ && forced_->info.family == subject.family;
      return {&each, "forced"};
    }
    return {nullptr, fmt::format("{} was forced, and is for another stage", options_.strategy)};
  }

  /// Why the qualification does not allow the implementation in this call; empty when it does.
  std::string objection(const std::string& id, const Qualification& row) {
    if (!row.automatic && !row.accelerated) return fmt::format("{} failed its gates ({})", id, row.evidence);
    if (options_.transcendentals == Transcendentals::accelerated) {
      return row.accelerated ? "" : fmt::format("{} is qualified for auto only", id);
    }
    if (!row.automatic) return fmt::format("{} is qualified for accelerated only ({})", id, row.evidence);
    if (!size_) return "";
    if (*size_ >= row.min_elements) {
      result_.min_size = std::max(result_.min_size, row.min_elements);
      return "";
    }
    result_.max_size = std::min(result_.max_size, row.min_elements - 1);
    return fmt::format("auto takes {} from {} points ({})", id, row.min_elements, row.evidence);
  }

  Choice by_policy(const Subject& subject) {
    if (options_.transcendentals == Transcendentals::native) return {nullptr, "native was requested"};
    std::vector<std::pair<const Implementation*, const Qualification*>> eligible;
    std::string causes;
    bool unqualified = false;
    for (const Implementation& each : implementations_) {
      if (!is_for(each, subject)) continue;
      const Qualification* row = find_qualification(qualifications_, each.info.implementation_id, processor_);
      std::string cause = obstacle(each, subject);
      if (!row && cause.empty()) unqualified = true;
      if (!row && (cause.empty() || each.role == Role::guarded)) continue;
      if (cause.empty()) cause = objection(each.info.implementation_id, *row);
      if (cause.empty())
        eligible.emplace_back(&each, row);
      else
        causes += (causes.empty() ? "" : "; ") + cause;
    }
    if (eligible.empty()) return {nullptr, fallback_reason(std::move(causes), unqualified), true};

    std::ranges::sort(eligible, std::greater(), [](const auto& pair) { return pair.first->info.priority; });
    const auto [best, row] = eligible.front();
    if (eligible.size() > 1 && eligible[1].first->info.priority == best->info.priority) {
      fail<InternalError>("{} and {} are both qualified at priority {}", best->info.implementation_id,
                          eligible[1].first->info.implementation_id, best->info.priority);
    }
    return {best, fmt::format("qualified for {}: {}", row->device, row->evidence)};
  }

  std::string fallback_reason(std::string causes, bool unqualified) const {
    if (!unqualified) return causes.empty() ? "there is no other implementation" : causes;
    return fmt::format("{}{}nothing {}is qualified on {}: run `warpsmith qualify --save` there", causes,
                       causes.empty() ? "" : "; ", causes.empty() ? "" : "else ", processor_.name);
  }

  const TransformOptions& options_;
  const Processor& processor_;
  std::optional<std::size_t> size_;
  std::span<const Implementation> implementations_;
  std::span<const Qualification> qualifications_;
  std::string_view precision_ = "fp64";

  const Implementation* forced_ = nullptr;
  bool forced_applies_ = false;
  std::string forced_obstacle_ = "it has no stage of that family and direction";
  bool every_stage_general_ = true;
  Resolution result_;
};

}  // namespace

Resolution resolve(const projections::Plan& plan, const TransformOptions& options, const Processor& processor,
                   std::optional<std::size_t> size, std::span<const Implementation> implementations,
                   std::span<const Qualification> qualifications) {
  return Resolver(options, processor, size, implementations, qualifications).run(plan);
}

Resolution resolve(const projections::Plan& plan, const TransformOptions& options, const Processor& processor,
                   std::optional<std::size_t> size) {
  return resolve(plan, options, processor, size, implementations(), list_qualifications());
}

}  // namespace warpsmith::runtime
