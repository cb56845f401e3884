// What a job's coordinates are, where they may lie, and what it does with heights and times.
#pragma once

#include "runtime/crs/lookup.h"

namespace warpsmith::runtime {

Description describe(const Lookup& lookup, Direction direction);

/// The box around the areas of all candidates, in the coordinates that a call takes.
std::optional<Bounds> area_of_use(const Lookup& lookup, Direction direction);

}  // namespace warpsmith::runtime
