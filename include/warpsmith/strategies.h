// The implementations that a Transformer chooses among, and the evidence on which it does.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith {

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
  /// Among those that are qualified, the highest wins.
  int priority = 0;
  /// The arguments of a `warpsmith` job that uses it.
  std::vector<std::string> example;
};

/// Permission to choose an implementation on one class of processor, or a record that it lost there.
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
};

const std::vector<StrategyInfo>& list_strategies();

/// The built-in rows, then those saved on this machine, which take precedence. Files are read once.
const std::vector<Qualification>& list_qualifications();

/// One message for each qualification file that is ignored, with the cause.
const std::vector<std::string>& qualification_warnings();

/// Compiles the kernels of typical jobs of these families (all when empty) in both directions, into the
/// caches. Throws InvalidInput for an unknown family.
void warm_up(const std::vector<std::string>& families = {}, const TransformOptions& options = {},
             const Workload& workload = {});

}  // namespace warpsmith
#pragma GCC visibility pop
