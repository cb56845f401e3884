// +init=FILE:KEY, which stands for the parameters that a file or PROJ's database gives.
#pragma once

#include "projections/step/environment.h"
#include "projections/step/parameters.h"

namespace warpsmith::projections {

/// Replaces each step's +init by its definition. That comes after the step's own parameters, which therefore
/// win, and need not be read. A file may be up to 16 MiB long.
std::vector<Parameter> expand_init(std::vector<Parameter> parameters, const Environment& environment);

}  // namespace warpsmith::projections
