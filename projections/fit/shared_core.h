// Lets the checks of fits share their work in quadruple precision. Maps that differ only in their meridian or
// their false origin, as UTM zones do, have one core, and are checked at the same points of it.
#pragma once

#include "projections/step/step.h"

namespace warpsmith::projections {

/// The same stages, for known coordinates only. If one projection does all the work, the process remembers
/// its core's results. The core's arguments are rounded to 2^-100, which removes the trace of the meridian,
/// so a result does not depend on whether it was remembered.
std::vector<Stage> with_shared_core(std::vector<Stage> stages);

}  // namespace warpsmith::projections
