// Finds a job's operation again in libproj, for what warpsmith/definitions.h asks about it.
#pragma once

#include "runtime/crs/lookup.h"
#include "warpsmith/definitions.h"

namespace warpsmith::runtime::libproj {

/// The operation is one of those that the request gave.
OperationDefinition define(const Request& request, const OperationInfo& operation);
std::optional<std::string> write(const Request& request, const OperationInfo& operation,
                                 const Notation& notation);

}  // namespace warpsmith::runtime::libproj
