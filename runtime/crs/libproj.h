// The questions that we put to libproj. Each may be asked from any thread. The network stays off, and what
// libproj logs goes into our errors instead of standard error.
#pragma once

#include "runtime/crs/survey.h"

namespace warpsmith::runtime::libproj {

/// Throws InvalidInput for an unknown CRS, and when no operation meets the options.
Survey survey(const std::string& source, const std::string& target, const CrsOptions& options);

/// 100 × major + minor.
int version();

/// The folders of PROJ's search path, in order. Does not open the database.
std::vector<std::string> search_path();

/// Changes when an answer could: the version, and stamps of the database and the search path. Does not open
/// the database.
std::string state();

/// The file of a grid that the database knows under another name, or an empty string.
std::string find_renamed_grid(const std::string& name);

}  // namespace warpsmith::runtime::libproj
