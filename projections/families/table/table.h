// The table of projection families. It is in five parts, by the class of projection, so that editing one
// family recompiles only its part.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

using Families = std::vector<Family>;

/// In the order of their names.
const Families& families();
/// By a value of +proj. Null when that names no projection.
const Family* find_family(std::string_view name);

Families azimuthal_families();
Families conic_families();
Families cylindrical_families();
Families other_families();
Families pseudocylindrical_families();

}  // namespace warpsmith::projections
