// The little of NumPy's binary interface that small calls need. It is the same in NumPy 1 and 2, and is
// declared here so that the module builds without NumPy. Going through buffers and Python calls instead takes
// longer than transforming a point.
#pragma once

#include <span>

#include "python/native/bindings.h"

namespace warpsmith::python {

/// The start of an ndarray.
struct NumPyArray {
  static constexpr int c_contiguous = 1, f_contiguous = 2, aligned = 0x100, writable = 0x400;
  static const NumPyArray& of(nb::handle array) { return *reinterpret_cast<const NumPyArray*>(array.ptr()); }

  PyObject head;
  char* data;
  int rank;
  const Py_ssize_t *shape, *strides;
  PyObject *base, *dtype;
  int flags;
};

struct NumPy {
  static const NumPy& get();

  /// A C-contiguous array of doubles, not yet written.
  nb::object new_array(std::span<const Py_ssize_t> shape) const;
  /// An array with no axes, which keeps the owner of its number alive.
  nb::object view_of(double* number, nb::handle owner) const;
  nb::object new_float64(double value) const;

  nb::handle ndarray, float64, floating, integer, timedelta64;
  nb::handle dtype_f64, dtype_f32, dtype_i64;
  /// The table of NumPy's C functions.
  void** functions = nullptr;
};

}  // namespace warpsmith::python
