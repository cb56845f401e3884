// What a transformation does with heights and times, read off its trace.
#pragma once

#include "projections/select/plan.h"

namespace warpsmith::projections {

/// Sets the four flags of the description that concern z and t. Each holds if it does for any candidate.
void describe_effects(const Plan& plan, Direction direction, Description& description);

}  // namespace warpsmith::projections
