// What a user is told about the operations between two CRSs.
#pragma once

#include "runtime/crs/survey.h"

namespace warpsmith::runtime {

/// "the grid A" or "the grids A and B", of those that the operation lacks. Empty when it lacks none.
std::string name_missing_grids(const OperationInfo& operation);

/// Advice on getting the first grid that the operation lacks.
std::string how_to_get_grids(const Survey& survey, const OperationInfo& operation);

/// One warning that covers both a better operation lost to a missing grid and a ballpark shift, where either
/// affects some part of the CRSs' common area. `operations` are the survey's, as finally usable or not.
std::optional<std::string> accuracy_warning(const Survey& survey,
                                            const std::vector<OperationInfo>& operations,
                                            const CrsOptions& options);

/// libproj passes over a misspelt parameter in a CRS's PROJ string, such as +elps, and takes the default.
std::optional<std::string> spelling_warning(const std::string& crs);

}  // namespace warpsmith::runtime
