// Picks an implementation for each stage of a plan. The result depends on the arguments alone, and on the
// qualification files, which are read once.
#pragma once

#include <limits>
#include <span>

#include "projections/body/body.h"
#include "runtime/strategy/processor.h"
#include "warpsmith/strategies.h"

namespace warpsmith::runtime {

/// The ID of the decision to try polynomials fitted to the plan before its general variants.
inline constexpr const char* fitted_id = "pipeline.fitted";

struct Resolution {
  /// Complete but for the fit.
  projections::Assignment assignment;
  /// One for each distinct stage that has variants, then one with fitted_id if a fit is to be tried.
  std::vector<Decision> decisions;
  bool try_fit = false;
  /// Every size in this closed range resolves the same way.
  std::size_t min_size = 0, max_size = std::numeric_limits<std::size_t>::max();
};

/// Reads the direction, precision, transcendentals and strategy of the options. Throws InvalidInput for an
/// unknown strategy, and Unsupported for one that applies to no stage of the plan in that direction.
Resolution resolve(const projections::Plan& plan, const TransformOptions& options, const Processor& processor,
                   std::optional<std::size_t> size);

struct Implementation;

/// The same from a given registry and given qualifications.
Resolution resolve(const projections::Plan& plan, const TransformOptions& options, const Processor& processor,
                   std::optional<std::size_t> size, std::span<const Implementation> implementations,
                   std::span<const Qualification> qualifications);

}  // namespace warpsmith::runtime
