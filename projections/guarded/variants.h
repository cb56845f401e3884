// The guarded variants: each is a step to run in place of a stage's own, which computes the points that pass
// its guard in a cheaper way and gives every other point the native formulas' bits.
#pragma once

#include <string_view>

#include "projections/pipeline/step.h"

namespace warpsmith::projections {

/// Errors in angles become lengths through the semi-major axis, so the bounds hold up to this one.
inline constexpr double max_variant_scale = 6'400'000;

struct Variant {
  std::string_view id;
  /// Whether it is meant for the setup of this stage, whose family and direction are the variant's.
  bool (*covers)(const Stage& stage);
  /// For a stage that it covers. Gives the stage's own step when the setup fails the guard.
  std::shared_ptr<const Step> (*substitute)(const Stage& stage);
};

/// Null for an ID that names no guarded variant.
const Variant* find_variant(std::string_view id);

}  // namespace warpsmith::projections
