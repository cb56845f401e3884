// The errors of a strategy, and of each precision, on a typical job.
#pragma once

#include <array>

#include "tools/measure/points.h"
#include "warpsmith/strategies.h"

namespace warpsmith::measure {

/// The worst distances, in metres, over one set of inputs.
struct Errors {
  std::string inputs;  ///< "normal", "edge" or "mixed".
  double from_native = 0, from_reference = 0, native_from_reference = 0;
  /// Only for normal inputs, and empty when the linked libproj lacks the projection.
  std::optional<double> from_proj, native_from_proj;
  /// The points that break the strategy's error contract, and the input of the first.
  int violations = 0;
  double first_x = 0, first_y = 0;
};

/// Compares the strategy with native, the reference and PROJ on its typical job.
std::vector<Errors> measure_errors(const StrategyInfo& strategy, const Transformer& transformer,
                                   Backend backend);

/// The worst distances of native code from the reference over the typical job's box, in fp64, ds and fp32.
std::array<double, 3> measure_precisions(const StrategyInfo& strategy, Backend backend);

}  // namespace warpsmith::measure
