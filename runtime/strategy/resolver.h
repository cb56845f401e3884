// Picks a strategy for each stage of a plan. The result depends on the arguments alone, and on the
// qualification files, which are read once. Without such a file, `auto` decides alike for every processor and
// size.
#pragma once

#include <limits>
#include <span>

#include "projections/body/body.h"
#include "runtime/strategy/processor.h"

namespace warpsmith::runtime {

struct Resolution {
  /// Complete but for the fit.
  projections::Assignment assignment;
  /// One for each distinct stage that has several strategies, then one for the fit if it is to be tried.
  std::vector<Decision> decisions;
  bool try_fit = false;
  /// Every size in this closed range resolves the same way.
  std::size_t min_size = 0, max_size = std::numeric_limits<std::size_t>::max();
};

/// Reads the direction, precision, transcendentals and strategy of the options. Throws InvalidInput for an
/// unknown strategy, and Unsupported for one that applies to no stage of the plan in that direction.
Resolution resolve(const projections::Plan& plan, const TransformOptions& options, const Processor& processor,
                   std::optional<std::size_t> size,
                   std::span<const Qualification> qualifications = list_qualifications());

}  // namespace warpsmith::runtime
