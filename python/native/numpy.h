// The little of NumPy's binary interface that small calls need. It is the same in NumPy 1 and 2, and is
// declared here so that the module builds without NumPy. Going through buffers and Python calls instead takes
// longer than transforming a point.
#pragma once

#include <span>

#include "python/native/bindings.h"

namespace warpsmith::python {

/// The start of an ndarray.
struct NumPyArray {
  static constexpr int c_contiguous = 1, f_contiguous = 2, owns_data = 4, aligned = 0x100, writable = 0x400;
  static const NumPyArray& of(nb::handle array) { return *reinterpret_cast<const NumPyArray*>(array.ptr()); }

  PyObject head;
  char* data;
  int rank;
  const Py_ssize_t *shape, *strides;
  PyObject *base, *dtype;
  int flags;
  void *weak_references, *buffer_info;
  /// A capsule of the NumPyAllocator that frees the data.
  PyObject* allocator;
};

/// NumPy's PyDataMem_Handler.
struct NumPyAllocator {
  static constexpr const char* capsule_name = "mem_handler";

  char name[127];
  std::uint8_t version;
  void* context;
  void* (*malloc)(void* context, std::size_t size);
  void* (*calloc)(void* context, std::size_t count, std::size_t size);
  void* (*realloc)(void* context, void* data, std::size_t size);
  void (*free)(void* context, void* data, std::size_t size);
};

struct NumPy {
  static const NumPy& get();

  /// A C-contiguous array of doubles, not yet written.
  nb::object new_array(std::span<const Py_ssize_t> shape) const;
  /// An array with no axes. It is what `new_array` would make, in half the time.
  nb::object new_array_of(double value) const;
  nb::object new_float64(double value) const;

  nb::handle ndarray, float64, floating, integer, timedelta64;
  nb::handle dtype_f64, dtype_f32, dtype_i64;
  /// The table of NumPy's C functions.
  void** functions = nullptr;
};

}  // namespace warpsmith::python
