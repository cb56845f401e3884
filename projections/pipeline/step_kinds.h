// The steps that a pipeline may name.
#pragma once

#include <span>

#include "projections/pipeline/parameters.h"
#include "projections/pipeline/pipeline.h"

namespace warpsmith::projections {

struct StepKind {
  std::string_view name;    ///< The value of +proj.
  std::string_view family;  ///< See Stage::family.
  std::shared_ptr<const Step> (*make)(StepParameters&, const Environment&);
};

std::span<const StepKind> step_kinds();

}  // namespace warpsmith::projections
