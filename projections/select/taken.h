// The candidate that a point ends up with, after any that fail it.
#pragma once

#include <span>

#include "projections/select/call.h"

namespace warpsmith::projections {

/// The candidate's position in the plan, or -1. The inputs are the call's columns, traced or uniform.
Real candidate_taken(const Plan& plan, const Call& call, std::span<const Real> inputs);

}  // namespace warpsmith::projections
