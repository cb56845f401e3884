// Runs a kernel on one point without compiling it, with the bits that compiled code would give.
#pragma once

#include "emit/trace/body.h"

namespace warpsmith::emit {

/// For a kernel that is all fp64 and calls no native function.
std::vector<double> interpret(const Body& kernel, std::span<const double> inputs);

}  // namespace warpsmith::emit
