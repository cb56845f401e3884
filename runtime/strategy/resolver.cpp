// The rules that turn a plan, a processor, a policy, a precision and a size into decisions.
#include "runtime/strategy/resolver.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "runtime/strategy/list.h"
#include "runtime/strategy/qualifications.h"

namespace warpsmith::runtime {
namespace {

using projections::Stage;
using Kind = StrategyKind;

/// What a decision is about, under the names that the list of strategies uses.
struct Subject {
  std::string family, operation;
  /// Null for the plan as a whole.
  const Stage* stage = nullptr;

  bool takes(const StrategyInfo& strategy) const {
    return strategy.family == family && (strategy.direction == "both" || strategy.direction == operation);
  }

  /// The general strategy of a stage, or the fitted one of a plan.
  const StrategyInfo& default_strategy() const {
    for (const StrategyInfo& each : list_strategies()) {
      if (each.kind != Kind::guarded && takes(each)) return each;
    }
    fail<InternalError>("{} has no general strategy", family);
  }
};

Subject subject_of(const Stage& stage) {
  if (stage.kind() == projections::Step::Kind::geocentric)
    return {stage.strategy_family(), "datum_shift", &stage};
  return {stage.family, stage.direction == Direction::forward ? "forward" : "inverse", &stage};
}

/// A strategy with the reason for it. Null stands for native.
struct Pick {
  const StrategyInfo* strategy = nullptr;
  std::string reason;
  bool fallback = false;
};

class Resolver {
 public:
  Resolver(const TransformOptions& options, const Processor& processor, std::optional<std::size_t> size,
           std::span<const Qualification> qualifications)
      : options_(options), processor_(processor), size_(size), qualifications_(qualifications) {
    if (options.precision == Precision::fp32) {
      precision_ = "fp32";
      result_.assignment.format = emit::Format::fp32;
    } else if (options.precision == Precision::ds) {
      precision_ = "ds";
      result_.assignment.format = emit::Format::ds;
    }
    if (options.strategy.empty()) return;
    if (options.strategy == "native" || options.strategy == "general") {
      forced_kind_ = options.strategy == "native" ? Kind::native : Kind::general;
      return;
    }
    forced_ = find_strategy(options.strategy);
    if (!forced_) fail("unknown strategy '{}'; `warpsmith strategies` lists them", options.strategy);
    forced_kind_ = forced_->kind;
  }

  Resolution run(const projections::Plan& plan) && {
    for (const projections::Candidate& candidate : plan.candidates) {
      auto& strategies = result_.assignment.stages.emplace_back();
      for (const Stage& stage : candidate.pipeline.stages_for(options_.direction)) {
        strategies.push_back(stage.has_strategies() ? decide(stage) : nullptr);
      }
    }
    // Native must reach the stages that have no decision too, which otherwise use our math library.
    if (forced_kind_ ? forced_kind_ == Kind::native : options_.transcendentals == Transcendentals::native) {
      result_.assignment.stages.clear();
    }
    if (!result_.decisions.empty() && every_stage_general_) decide_fit();
    if (forced_ && forced_kind_ != Kind::native && !forced_applies_) {
      fail<Unsupported>("the strategy {} does not apply to this job: {}", options_.strategy,
                        forced_obstacle_);
    }
    return std::move(result_);
  }

 private:
  const projections::Strategy* decide(const Stage& stage) {
    const Subject subject = subject_of(stage);
    Pick pick = forced_kind_ ? by_force(subject) : by_policy(subject);
    const Kind kind = pick.strategy ? pick.strategy->kind : Kind::native;
    if (kind == Kind::general && stage.fast_path_guard().empty()) {
      pick.reason = fmt::format("no fast path{}, so the textbook formulas on Warpsmith's math library; {}",
                                pick.strategy->fast_path ? " for this setup" : "", pick.reason);
    }
    record(subject, pick);
    every_stage_general_ &= kind == Kind::general;
    return pick.strategy ? &code_of(*pick.strategy) : nullptr;
  }

  void decide_fit() {
    if (forced_kind_ && forced_kind_ != Kind::fitted) return;
    const Subject subject{"pipeline", "fit"};
    const Pick pick = forced_kind_ ? Pick{forced_, "forced"} : by_default(subject);
    forced_applies_ = true;
    result_.try_fit = pick.strategy != nullptr;
    if (result_.try_fit) record(subject, pick);
  }

  void record(const Subject& subject, const Pick& pick) {
    const char* native_id = processor_.kind == Processor::Kind::cuda ? native_gpu_id : native_cpu_id;
    Decision decision{subject.family, subject.operation,
                      pick.strategy ? pick.strategy->implementation_id : native_id, pick.fallback,
                      pick.reason};
    const auto same = [&](const Decision& other) {
      return other.family == decision.family && other.operation == decision.operation &&
             other.implementation_id == decision.implementation_id && other.reason == decision.reason;
    };
    if (std::ranges::none_of(result_.decisions, same)) result_.decisions.push_back(std::move(decision));
  }

  /// Why a strategy of the right family and direction cannot compute the stage; empty when it can.
  std::string obstacle(const StrategyInfo& strategy, const Subject& subject) const {
    const std::string& id = strategy.implementation_id;
    if (std::ranges::find(strategy.precisions, precision_) == strategy.precisions.end()) {
      return fmt::format("{} is not available in {}", id, precision_);
    }
    if (strategy.kind == Kind::guarded && !code_of(strategy).covers(*subject.stage)) {
      return fmt::format("{} covers only {}", id, strategy.domain);
    }
    return "";
  }

  Pick by_force(const Subject& subject) {
    if (forced_kind_ == Kind::native) return {nullptr, "forced"};
    const bool guarded = forced_kind_ == Kind::guarded;
    if (guarded && !subject.takes(*forced_)) {
      return {nullptr, fmt::format("{} was forced, and is for another stage", options_.strategy)};
    }
    const StrategyInfo& strategy = guarded ? *forced_ : subject.default_strategy();
    if (std::string cause = obstacle(strategy, subject); !cause.empty()) {
      if (!guarded) fail<Unsupported>("cannot force {}: {}", options_.strategy, cause);
      forced_obstacle_ = cause;
      return {nullptr, std::move(cause), true};
    }
    // A general ID stands for all of them, so it serves for the way back too.
    forced_applies_ |= forced_ && forced_->family == subject.family;
    return {&strategy, "forced"};
  }

  const Qualification* row_of(const StrategyInfo& strategy) const {
    return find_qualification(qualifications_, strategy.implementation_id, processor_);
  }

  bool allows(const Qualification& row) const {
    return options_.transcendentals == Transcendentals::accelerated ? row.accelerated : row.automatic;
  }

  /// The subject's default strategy, unless the precision or a saved file rules it out.
  Pick by_default(const Subject& subject) const {
    const StrategyInfo& strategy = subject.default_strategy();
    if (std::string cause = obstacle(strategy, subject); !cause.empty()) return {nullptr, cause, true};
    if (const Qualification* row = row_of(strategy)) {
      if (allows(*row)) return {&strategy, "the default, " + row->provenance()};
      return {nullptr, fmt::format("{} is switched off ({})", strategy.implementation_id, row->provenance()),
              true};
    }
    const std::string device = processor_.device_class();
    const std::string_view hardware = benchmarked_hardware(processor_);
    return {&strategy, hardware.empty()
                           ? fmt::format("the default; its speed was not measured on {}", device)
                           : fmt::format("the default; its speed was measured on {} ({})", device, hardware)};
  }

  /// Whether the row of a guarded strategy has a say beside the default. One that raced only against native
  /// has when the default is out of the way, and when the user saved it and nobody has timed the default.
  bool is_heard(const Qualification& row, const Subject& subject, const Pick& usual) const {
    if (row.baseline != "native") return true;
    const Qualification* default_row = row_of(subject.default_strategy());
    if (default_row && !allows(*default_row)) return true;
    if (!usual.strategy && options_.transcendentals == Transcendentals::accelerated) return true;
    return !row.file.empty() &&
           (!usual.strategy || (!default_row && benchmarked_hardware(processor_).empty()));
  }

  /// Why the row does not allow its guarded strategy in this call; empty when it does.
  std::string objection(const Qualification& row) {
    const std::string& id = row.implementation_id;
    if (!allows(row)) {
      const char* verdict = row.automatic     ? "is qualified for auto only"
                            : row.accelerated ? "is qualified for accelerated only"
                                              : "failed its gates";
      return fmt::format("{} {} ({})", id, verdict, row.provenance());
    }
    if (!size_ || options_.transcendentals == Transcendentals::accelerated) return "";
    if (*size_ >= row.min_elements) {
      result_.min_size = std::max(result_.min_size, row.min_elements);
      return "";
    }
    result_.max_size = std::min(result_.max_size, row.min_elements - 1);
    return fmt::format("auto takes {} from {} points ({})", id, row.min_elements, row.provenance());
  }

  Pick by_policy(const Subject& subject) {
    if (options_.transcendentals == Transcendentals::native) return {nullptr, "native was requested"};
    Pick usual = by_default(subject), best;
    for (const StrategyInfo& each : list_strategies()) {
      const Qualification* row = each.kind == Kind::guarded && subject.takes(each) ? row_of(each) : nullptr;
      if (!row || !is_heard(*row, subject, usual)) continue;
      std::string cause = obstacle(each, subject);
      if (cause.empty()) cause = objection(*row);
      if (!cause.empty()) {
        usual.reason += "; " + cause;
      } else if (!best.strategy || each.priority > best.strategy->priority) {
        best = {&each, fmt::format("qualified for {}: {}", row->device, row->provenance())};
      }
    }
    return best.strategy ? best : usual;
  }

  const TransformOptions& options_;
  const Processor& processor_;
  std::optional<std::size_t> size_;
  std::span<const Qualification> qualifications_;
  std::string_view precision_ = "fp64";

  /// The words "native" and "general" force a kind, and name no one strategy.
  std::optional<Kind> forced_kind_;
  const StrategyInfo* forced_ = nullptr;
  bool forced_applies_ = false;
  std::string forced_obstacle_ = "it has no stage of that family and direction";
  bool every_stage_general_ = true;
  Resolution result_;
};

}  // namespace

Resolution resolve(const projections::Plan& plan, const TransformOptions& options, const Processor& processor,
                   std::optional<std::size_t> size, std::span<const Qualification> qualifications) {
  if (!(options.tolerance >= finest_tolerance && std::isfinite(options.tolerance))) {
    fail("the tolerance must be a finite number of metres, and {} at the least, not {}", finest_tolerance,
         options.tolerance);
  }
  if (options.tolerance > finest_tolerance &&
      (options.precision == Precision::fp32 || options.precision == Precision::ds)) {
    fail("the precisions fp32 and ds cannot promise a tolerance; give the tolerance alone, which is faster");
  }
  return Resolver(options, processor, size, qualifications).run(plan);
}

}  // namespace warpsmith::runtime
