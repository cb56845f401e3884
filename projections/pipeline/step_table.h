// The steps that a pipeline may name.
#pragma once

#include "projections/step/environment.h"
#include "projections/step/parameters.h"
#include "projections/step/step.h"

namespace warpsmith::projections {

/// Makes the step that +proj names. Throws Unsupported for an unknown one.
Stage make_stage(StepParameters& parameters, const Environment& environment);

}  // namespace warpsmith::projections
