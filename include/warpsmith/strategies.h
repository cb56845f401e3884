// The strategies that a Transformer chooses among, and the qualifications that change its choice.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith {

/// The hardware that code is chosen for.
struct Processor {
  enum class Kind { cpu, cuda };
  Kind kind = Kind::cpu;
  /// The compute capability of a GPU, as 10·major + minor.
  int capability = 0;
  /// How many times faster a GPU is in fp32 than in fp64.
  int fp32_to_fp64_ratio = 0;
  std::string name;

  /// What qualifications are filed under: "sm_90", "x86-64".
  std::string device_class() const;
  bool operator==(const Processor&) const = default;
};

/// The processor that a workload names. A target such as "sm_89" stands for its typical card.
Processor describe_processor(const Workload& workload = {});

enum class StrategyKind {
  native,   ///< The textbook formulas on the platform's math library.
  general,  ///< The default. It has the same bits on every processor.
  fitted,   ///< Polynomials over the area of use, with the general strategies behind them.
  guarded,  ///< Chosen only where a qualification says so.
};

/// A job that is typical of a strategy.
struct TypicalJob {
  /// Takes longitude and latitude.
  std::string pipeline;
  Direction direction = Direction::forward;
  /// The degrees in which its points ordinarily lie, and some that fail the guard. The inverse runs on their
  /// images.
  Bounds box, cold_box;
  std::optional<Bounds> area_of_interest;

  Transformer transformer() const { return Transformer::from_pipeline(pipeline, area_of_interest); }
};

/// One way to compute a stage. The text fields are for people.
struct StrategyInfo {
  /// Stable: record it with benchmark results, and force it with TransformOptions::strategy.
  std::string implementation_id;
  std::string family;     ///< A projection, "helmert", "pipeline", or "*" for all.
  std::string direction;  ///< "forward", "inverse" or "both".
  std::string operations;
  std::vector<std::string> precisions;
  /// The setups that it is chosen for.
  std::string domain;
  /// What must hold inside the kernel. Any other point takes the fallback, while the decision keeps its ID.
  std::string guard;
  std::string error_contract;
  /// The largest semi-major axis that passes the guard, if there is a limit.
  std::optional<double> max_physical_scale_m;
  std::string fallback;
  /// The highest wins, unless a qualification prefers a guarded strategy.
  int priority = 0;
  /// The arguments of a `warpsmith` command that runs the typical job with it.
  std::vector<std::string> example;
  StrategyKind kind = StrategyKind::native;
  /// For a general strategy: false where it is only the textbook formulas on Warpsmith's math library.
  bool fast_path = false;
  TypicalJob typical_job;
};

/// The outcome of a strategy's race on one class of processor. It may prefer a guarded strategy to the
/// default, or switch a general or the fitted one off.
struct Qualification {
  std::string implementation_id;
  std::string device;          ///< "sm_90", "x86-64".
  int fp32_to_fp64_ratio = 0;  ///< 0 for a CPU.
  /// The values of Transcendentals under which it is chosen.
  bool automatic = false, accelerated = false;
  /// The smallest call for which `automatic` chooses it.
  std::size_t min_elements = 0;
  std::string hardware;
  /// False for a row that was published for another project's kernels.
  bool measured = false;
  std::string evidence;
  /// The file of `warpsmith qualify --save` that it came from; empty when built in.
  std::string file;
  /// What it raced against: "native" or "general".
  std::string baseline = "native";
  /// The version of Warpsmith that saved it, and the day as YYYY-MM-DD. Empty where unknown.
  std::string release, date;

  /// Whether it speaks for the processor. One saved for a CPU speaks for that model only.
  bool applies_to(const Processor& processor) const;
  /// The evidence, and for a saved row its age.
  std::string provenance() const;
};

const std::vector<StrategyInfo>& list_strategies();

/// Null for an unknown ID.
const StrategyInfo* find_strategy(const std::string& id);

/// The built-in rows, then those saved on this machine, which take precedence. Files are read once.
const std::vector<Qualification>& list_qualifications();

/// The last of those rows that is for the strategy and the processor, or null.
const Qualification* find_qualification(const std::string& id, const Processor& processor);

/// One message for each qualification file or row that is ignored, with the cause.
const std::vector<std::string>& qualification_warnings();

/// Writes the rows to the processor's qualification file, dated today, and keeps its rows for other
/// strategies. Processes that start afterwards follow it. Returns the path.
std::string save_qualifications(const Processor& processor, std::vector<Qualification> rows);

/// Compiles the kernels of typical jobs of these families (all when empty) in both directions, into the
/// caches. Throws InvalidInput for an unknown family.
void warm_up(const std::vector<std::string>& families = {}, const TransformOptions& options = {},
             const Workload& workload = {});

}  // namespace warpsmith
#pragma GCC visibility pop
