// Runs a kernel on borrowed arrays, without the GIL.
#pragma once

#include "python/native/arrays.h"

namespace warpsmith::python {

/// Throws unless the arrays from `first` on may be written, and tells their library that they will be.
/// `unseen` says that they are new arrays of a library that knows nothing of writes, and are written even if
/// immutable.
void claim_outputs(Borrowed& arrays, std::size_t first, bool unseen);

/// Gives `run` the options with a callback that handles signals and calls `progress`, unless that is None.
void run_on_host(TransformOptions options, nb::handle progress,
                 const std::function<void(const TransformOptions&)>& run);

/// Gives `enqueue` the streams, other than the call's, on which the arrays may still be in use.
void run_on_device(Borrowed& arrays, const TransformOptions& options, bool wait,
                   const std::function<void(std::span<const Stream>)>& enqueue);

/// Its items are still to be set.
inline nb::object new_tuple(std::size_t size) {
  nb::object tuple = nb::steal(PyTuple_New(Py_ssize_t(size)));
  if (!tuple) throw nb::python_error();
  return tuple;
}

}  // namespace warpsmith::python
