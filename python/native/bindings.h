// The parts of warpsmith._native. They trade plain values, dicts and tuples; the Python sources beside them
// give these their public shape.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <initializer_list>
#include <utility>

#include "base/fail.h"
#include "python/native/gil.h"
#include "warpsmith/transformer.h"

namespace warpsmith::python {

namespace nb = nanobind;

void bind_transformer(nb::module_& module);
void bind_column_function(nb::module_& module);
void bind_geodesy(nb::module_& module);
void bind_definitions(nb::module_& module);
void bind_fingerprint(nb::module_& module);
void bind_geometry(nb::module_& module);
void bind_tools(nb::module_& module);
void bind_launch(nb::module_& module);
void bind_raster(nb::module_& module);
/// Fills warpsmith.builder, when that is imported.
void bind_builder(nb::module_ module);

/// One entry of a dict that describes a record.
struct Field {
  template <class Value>
  Field(const char* name, const Value& value) : name(name), value(nb::cast(value)) {}

  const char* name;
  nb::object value;
};

nb::dict record(std::initializer_list<Field> fields);

/// A tuple of `convert(item)`.
template <class Items, class Convert>
nb::tuple tuple_of(const Items& items, Convert convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return nb::tuple(list);
}

template <class Items>
nb::tuple tuple_of(const Items& items) {
  return tuple_of(items, [](const auto& item) { return item; });
}

/// The position of `value` among `names`, which are in the order of the enumeration.
int choose(const char* keyword, std::string_view value, std::initializer_list<std::string_view> names);

inline Backend to_backend(std::string_view name) {
  return static_cast<Backend>(choose("backend", name, {"auto", "cpu", "cuda", "reference"}));
}

}  // namespace warpsmith::python
