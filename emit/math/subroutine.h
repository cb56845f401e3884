// Rare code is most of a kernel, and compiling takes time in proportion. So it calls our longer special
// functions, where other code has them inline. The bits are the same.
#pragma once

#include "emit/trace/body.h"
#include "emit/trace/graph.h"

namespace warpsmith::emit {

/// Our own fp64 function of one or two inputs, with no parameters. Of sincos, both outputs.
const Body& subroutine(Function function);

}  // namespace warpsmith::emit
