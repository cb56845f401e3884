// New arrays for the results of large calls on the host.
#pragma once

#include "python/native/bindings.h"

namespace warpsmith::python {

/// A C-contiguous array of doubles, not yet written, that starts at a cache line. It may have the memory of
/// an earlier one that has been freed.
nb::object large_output(const std::vector<Py_ssize_t>& shape);

}  // namespace warpsmith::python
