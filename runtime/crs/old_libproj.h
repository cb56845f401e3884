// Warpsmith computes as current PROJ does, whichever libproj it is linked to. These are the warnings for
// where an older one would give other results. A version is 100 × major + minor.
#pragma once

#include "runtime/crs/lookup.h"

namespace warpsmith::runtime {

/// One warning for each formula of the plan that differs from that version's by more than a millimetre.
std::vector<std::string> changed_formula_warnings(const projections::Plan& plan, int version);

/// One warning for each way in which that version misreads the CRSs, between which it made this operation.
std::vector<std::string> misreading_warnings(const std::string& source, const std::string& target,
                                             const OperationInfo& operation, int version);

}  // namespace warpsmith::runtime
