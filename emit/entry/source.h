// The entry for the caller's own code: a body printed as a function of one point, in C that is also C++ and
// CUDA C++.
#pragma once

#include <string>

#include "emit/trace/body.h"

namespace warpsmith::emit {

/// A self-contained header, with the body's numbers and tables in it. The body has as many outputs as inputs,
/// which are named x, y, z and t. Throws InvalidInput unless the name is an identifier.
std::string source_header(const Body& body, const std::string& name);

}  // namespace warpsmith::emit
