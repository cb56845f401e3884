// Every strategy but native.
#pragma once

#include <span>

#include "projections/guarded/guarded.h"

namespace warpsmith::projections {

/// The guarded ones, a general one for each family and direction and for datum shifts, and the fitted one.
std::span<const Strategy> strategies();

}  // namespace warpsmith::projections
