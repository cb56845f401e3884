#include "python/native/few_points.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <unordered_map>

#include "python/native/calls.h"
#include "python/native/numpy.h"

namespace warpsmith::python {
namespace {

/// So few take too short a time to need an eye on signals, and never go to a GPU unless that is asked for.
constexpr Py_ssize_t most_points = 8192;

/// A coordinate's result is of its own kind.
enum class Kind { other, number, numpy_number, list, tuple, array };

Kind find_kind(nb::handle type) {
  const NumPy& numpy = NumPy::get();
  const auto is_a = [&](nb::handle base) { return PyObject_IsSubclass(type.ptr(), base.ptr()) == 1; };
  if (type.is(&PyList_Type)) return Kind::list;
  if (type.is(&PyTuple_Type)) return Kind::tuple;
  if (type.is(&PyBool_Type) || is_a(numpy.timedelta64)) return Kind::other;
  if (is_a(numpy.floating) || is_a(numpy.integer)) return Kind::numpy_number;
  return is_a(&PyFloat_Type) || is_a(&PyLong_Type) ? Kind::number : Kind::other;
}

Kind kind_of(nb::handle object) {
  const nb::handle type = object.type();
  if (type.is(&PyFloat_Type)) return Kind::number;
  if (type.is(NumPy::get().ndarray)) return Kind::array;
  static std::unordered_map<PyObject*, Kind> known;
  if (const auto found = known.find(type.ptr()); found != known.end()) return found->second;
  const Kind kind = find_kind(type);
  return known[type.inc_ref().ptr()] = kind;
}

bool is_number(Kind kind) { return kind == Kind::number || kind == Kind::numpy_number; }

/// Drops the exception of a step that has failed.
bool succeeded(bool success) {
  if (!success) PyErr_Clear();
  return success;
}

bool read_number(nb::handle object, double& value) {
  value = PyFloat_AsDouble(object.ptr());
  return succeeded(value != -1 || !PyErr_Occurred());
}

bool read_array(nb::handle object, std::span<double> own) {
  const NumPyArray& array = NumPyArray::of(object);
  if (array.rank > 1 && !(array.flags & NumPyArray::c_contiguous)) return false;
  const auto read_as = [&](nb::handle type, auto number) {
    if (!type.is(array.dtype)) return false;
    const Py_ssize_t stride = array.rank == 1 ? array.strides[0] : Py_ssize_t(sizeof number);
    for (Py_ssize_t index = 0; index < std::ssize(own); ++index) {
      std::memcpy(&number, array.data + index * stride, sizeof number);
      own[index] = static_cast<double>(number);
    }
    return true;
  };
  const NumPy& numpy = NumPy::get();
  return read_as(numpy.dtype_f64, double{}) || read_as(numpy.dtype_f32, float{}) ||
         read_as(numpy.dtype_i64, std::int64_t{});
}

nb::object number_of_kind(Kind kind, double value) {
  return kind == Kind::number ? nb::float_(value) : NumPy::get().new_float64(value);
}

bool is_set(nb::handle flag) { return !flag.is(Py_False) && nb::bool_(flag); }

/// One coordinate. Its values are copied to where the result will lie, and are transformed there.
class Coordinate {
 public:
  /// False for what is left to the general way.
  bool open(nb::handle object) {
    object_ = object;
    kind = kind_of(object);
    if (kind == Kind::list || kind == Kind::tuple) {
      length_ = PyObject_Length(object.ptr());
      shape = {&length_, 1};
    } else if (kind == Kind::array) {
      const NumPyArray& array = NumPyArray::of(object);
      shape = {array.shape, std::size_t(array.rank)};
      for (const Py_ssize_t extent : shape) length_ *= extent;
    }
    return kind != Kind::other && length_ > 0 && length_ <= most_points;
  }

  /// `whole` is the first coordinate that has the shape of the call. A number is that only among numbers.
  bool read(const Coordinate& whole) {
    const bool is_whole = std::ranges::equal(shape, whole.shape);
    if (!is_whole && !shape.empty()) return false;
    make_room(is_whole && is_number(kind) == is_number(whole.kind) ? *this : whole);
    const std::span own = values.first(length_);
    if (!(kind == Kind::array ? read_array(object_, own)
          : is_number(kind)   ? read_number(object_, own[0])
                              : read_items(own)))
      return false;
    std::ranges::fill(values.subspan(length_), own[0]);
    return true;
  }

  nb::object result() const {
    if (result_kind_ == Kind::array) return array_;
    if (is_number(result_kind_)) return number_of_kind(result_kind_, values[0]);
    nb::list items;
    for (const double value : values) items.append(value);
    return result_kind_ == Kind::list ? nb::object(std::move(items)) : nb::tuple(items);
  }

  Kind kind = Kind::other;
  std::span<const Py_ssize_t> shape;
  std::span<double> values;

 private:
  void make_room(const Coordinate& model) {
    result_kind_ = model.kind;
    double* room = &single_;
    if (model.kind == Kind::array) {
      array_ = NumPy::get().new_array(model.shape);
      room = reinterpret_cast<double*>(NumPyArray::of(array_).data);
    } else if (model.length_ > 1) {
      storage_.resize(model.length_);
      room = storage_.data();
    }
    values = {room, std::size_t(model.length_)};
  }

  bool read_items(std::span<double> own) const {
    for (std::size_t index = 0; index < own.size(); ++index) {
      const nb::object item = nb::steal(PySequence_GetItem(object_.ptr(), Py_ssize_t(index)));
      if (!succeeded(item.is_valid()) || !is_number(kind_of(item)) || !read_number(item, own[index]))
        return false;
    }
    return true;
  }

  nb::handle object_;
  Py_ssize_t length_ = 1;
  Kind result_kind_ = Kind::other;
  nb::object array_;
  double single_ = 0;
  std::vector<double> storage_;
};

}  // namespace

bool FewPoints::run_one(std::span<double> point, nb::handle options) {
  const int dimensions = static_cast<int>(point.size());
  const auto matches = [&](const Seen& seen) {
    return seen.options.is(options) && seen.dimensions == dimensions;
  };
  const auto seen = std::ranges::find_if(seen_, matches);
  if (seen != seen_.end() && seen->transform) {
    (*seen->transform)(point);
    return true;
  }

  const auto& settings = nb::cast<const TransformOptions&>(options);
  // Double-single arithmetic has to be compiled, which must not happen with the GIL held.
  const bool suits = (settings.backend == Backend::automatic || settings.backend == Backend::cpu) &&
                     settings.precision != Precision::ds;
  if (!suits) return false;
  if (seen == seen_.end()) {
    seen_[next_++ % seen_.size()] = {nb::borrow(options), dimensions};
    return false;
  }
  const PointTransform transform =
      without_gil([&] { return PointTransform(transformer_, settings, dimensions); });
  // Another thread may have taken the entry meanwhile.
  if (matches(*seen)) seen->transform = transform;
  transform(point);
  return true;
}

nb::object FewPoints::run_on_scalars(std::span<const nb::handle> objects, nb::handle options,
                                     nb::handle errcheck) {
  std::array<Kind, 4> kinds = {};
  std::array<double, 4> point = {};
  const bool is_read = calling_python([&] {
    for (std::size_t axis = 0; axis < objects.size(); ++axis) {
      const nb::handle object = objects[axis];
      kinds[axis] = kind_of(object);
      if (kinds[axis] == Kind::array
              ? NumPyArray::of(object).rank != 0 || !read_array(object, {&point[axis], 1})
              : !is_number(kinds[axis]) || !read_number(object, point[axis]))
        return false;
    }
    return true;
  });
  if (!is_read || !run_one(std::span(point).first(objects.size()), options)) return {};
  if (is_set(errcheck) && std::isinf(point[0])) return nb::none();

  const bool has_array = std::ranges::count(kinds, Kind::array) > 0;
  nb::object results = new_tuple(objects.size());
  for (std::size_t axis = 0; axis < objects.size(); ++axis) {
    nb::object result =
        has_array ? NumPy::get().new_array_of(point[axis]) : number_of_kind(kinds[axis], point[axis]);
    PyTuple_SetItem(results.ptr(), Py_ssize_t(axis), result.release().ptr());
  }
  return results;
}

nb::object FewPoints::run(nb::handle x, nb::handle y, nb::handle z, nb::handle t, nb::handle options,
                          nb::handle errcheck) {
  const std::array objects = {x, y, z, t};
  const std::size_t dimensions = 2 + !z.is_none() + !t.is_none();
  if (nb::object results = run_on_scalars(std::span(objects).first(dimensions), options, errcheck))
    return results;

  std::array<Coordinate, objects.size()> axes;
  const auto each_given = [&](const auto& step) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if ((axis < 2 || !objects[axis].is_none()) && !step(axes[axis], objects[axis])) return false;
    }
    return true;
  };
  const bool is_read = calling_python([&] {
    if (!each_given([](Coordinate& axis, nb::handle object) { return axis.open(object); })) return false;
    const Coordinate& whole = *std::ranges::max_element(axes, {}, [](auto& axis) {
      return axis.shape.empty() ? axis.kind == Kind::array : axis.shape.size() + 1;
    });
    return each_given([&](Coordinate& axis, nb::handle) { return axis.read(whole); });
  });
  if (!is_read) return nb::none();

  const auto& settings = nb::cast<const TransformOptions&>(options);
  if (settings.backend == Backend::reference) return nb::none();
  without_gil([&] {
    transformer_.transform({axes[0].values, axes[1].values, axes[2].values, axes[3].values},
                           {axes[0].values, axes[1].values, axes[2].values, axes[3].values}, settings);
  });
  if (is_set(errcheck) && std::ranges::any_of(axes[0].values, [](double value) { return std::isinf(value); }))
    return nb::none();
  nb::object results = new_tuple(dimensions);
  Py_ssize_t position = 0;
  each_given([&](const Coordinate& axis, nb::handle) {
    return PyTuple_SetItem(results.ptr(), position++, axis.result().release().ptr()) == 0;
  });
  return results;
}

}  // namespace warpsmith::python
