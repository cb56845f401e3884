// The questions that we put to libproj. Each may be asked from any thread. The network stays off, and what
// libproj logs goes into our errors instead of standard error.
#pragma once

#include "runtime/crs/crs_record.h"
#include "runtime/crs/installation.h"
#include "runtime/crs/survey.h"

namespace warpsmith::runtime::libproj {

/// Throws InvalidInput for an unknown CRS, and when no operation meets the options.
Survey survey(const std::string& source, const std::string& target, const CrsOptions& options);

/// An operation, from its code, its name, WKT or PROJJSON. Throws InvalidInput for anything else.
OperationInfo operation(const std::string& text);

/// Throws InvalidInput for an unknown CRS.
CrsRecord crs_record(const std::string& text);

/// The PROJ string of a CRS such as "epsg:4326", or an empty string.
std::string crs_as_proj_string(const std::string& code);

/// The file of a grid that the database knows under another name, or an empty string.
std::string find_renamed_grid(const std::string& name);

}  // namespace warpsmith::runtime::libproj
