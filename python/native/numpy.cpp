#include "python/native/numpy.h"

#include <cstring>

namespace warpsmith::python {
namespace {

nb::object checked(PyObject* made) {
  if (!made) throw nb::python_error();
  return nb::steal(made);
}

NumPy import_numpy() {
  const nb::module_ module = nb::module_::import_("numpy");
  const auto take = [&](const char* name) { return nb::object(module.attr(name)).release(); };
  const auto dtype = [&](const char* name) { return module.attr("dtype")(name).release(); };
  const bool is_first = nb::cast<std::string>(module.attr("__version__")).starts_with("1.");
  const nb::object table =
      nb::module_::import_(is_first ? "numpy.core._multiarray_umath" : "numpy._core._multiarray_umath")
          .attr("_ARRAY_API");
  return {take("ndarray"), take("float64"),     take("floating"),
          take("integer"), take("timedelta64"), dtype("f8"),
          dtype("f4"),     dtype("i8"),         static_cast<void**>(nb::cast<nb::capsule>(table).data())};
}

}  // namespace

const NumPy& NumPy::get() {
  // Not a guarded static: importing may hand the GIL to a thread that then waits for the guard.
  static NumPy numpy;
  if (!numpy.functions) numpy = import_numpy();
  return numpy;
}

nb::object NumPy::new_array(std::span<const Py_ssize_t> shape) const {
  // PyArray_NewFromDescr, which takes over a reference to the dtype.
  using Function =
      PyObject*(PyObject*, PyObject*, int, const Py_ssize_t*, const Py_ssize_t*, void*, int, PyObject*);
  constexpr int position = 94;
  return checked(reinterpret_cast<Function*>(functions[position])(
      ndarray.ptr(), dtype_f64.inc_ref().ptr(), static_cast<int>(shape.size()), shape.data(), nullptr,
      nullptr, 0, nullptr));
}

nb::object NumPy::new_array_of(double value) const {
  constexpr int position = 306;  // Of PyDataMem_DefaultHandler.
  static const nb::handle capsule = *static_cast<PyObject**>(functions[position]);
  static const auto& allocator =
      *static_cast<NumPyAllocator*>(PyCapsule_GetPointer(capsule.ptr(), NumPyAllocator::capsule_name));
  // The fields that are not set here are zero in any such array.
  nb::object made = checked(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(ndarray.ptr()), 0));
  auto& array = *reinterpret_cast<NumPyArray*>(made.ptr());
  array.dtype = dtype_f64.inc_ref().ptr();
  array.allocator = capsule.inc_ref().ptr();
  array.data = static_cast<char*>(allocator.malloc(allocator.context, sizeof value));
  if (!array.data) throw std::bad_alloc();
  std::memcpy(array.data, &value, sizeof value);
  array.flags = NumPyArray::c_contiguous | NumPyArray::f_contiguous | NumPyArray::owns_data |
                NumPyArray::aligned | NumPyArray::writable;
  return made;
}

nb::object NumPy::new_float64(double value) const {
  struct Scalar {
    PyObject head;
    double value;
  };
  nb::object scalar = checked(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(float64.ptr()), 0));
  reinterpret_cast<Scalar*>(scalar.ptr())->value = value;
  return scalar;
}

}  // namespace warpsmith::python
