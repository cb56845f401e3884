// The vocabulary of every formula here: Real, its special functions, and control flow.
#pragma once

#include <array>

#include "emit/math/math.h"
#include "emit/trace/control.h"

namespace warpsmith::projections {

using namespace emit;

}  // namespace warpsmith::projections
