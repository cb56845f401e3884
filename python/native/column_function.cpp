// ColumnFunction, and those of UTM zones.
#include "warpsmith/column_function.h"

#include "python/native/calls.h"
#include "python/native/columns.h"
#include "python/native/numpy.h"
#include "python/native/output_memory.h"
#include "warpsmith/utm.h"

namespace warpsmith::python {
namespace {

/// `given` is the inputs and then the outputs. If those are `unseen`, they are complete on return.
void run(const ColumnFunction& function, const nb::tuple& given, const TransformOptions& options,
         nb::handle stream, bool unseen) {
  std::vector<const char*> names;
  for (const auto* side : {&function.inputs(), &function.outputs()}) {
    for (const std::string& name : *side) names.push_back(name.c_str());
  }
  if (given.size() != names.size()) fail<InternalError>("a call takes {} arrays", names.size());
  std::vector<nb::handle> objects(names.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    objects[index] = given[index];
    if (objects[index].is_none()) fail("{} is None", names[index]);
  }
  Borrowed arrays(objects, names, stream);
  const std::size_t first_output = function.inputs().size(), count = arrays[0]->size;
  const std::vector<Column> columns = each_column(arrays, first_output);
  const auto inputs = std::span(columns).first(first_output),
             outputs = std::span(columns).subspan(first_output);
  claim_outputs(arrays, first_output, unseen);
  if (!arrays.on_device()) {
    return run_on_host(options, nb::none(), [&](const TransformOptions& watched) {
      function.run(inputs, outputs, count, watched);
    });
  }
  run_on_device(arrays, options, unseen, [&](std::span<const Stream> producers) {
    function.enqueue(inputs, outputs, count, arrays.stream(), producers);
  });
}

/// False for anything but a float, an int within a double's range, or a NumPy float64.
bool read_number(nb::handle object, double& number) {
  const nb::handle type = object.type();
  if (!type.is(&PyFloat_Type) && !type.is(&PyLong_Type) && !type.is(NumPy::get().float64)) return false;
  return nb::try_cast(object, number);
}

/// None unless all the values are plain numbers.
nb::object run_point(const ColumnFunction& function, const nb::tuple& values,
                     const TransformOptions& options) {
  constexpr std::size_t most_columns = 16;
  std::array<double, most_columns> numbers;
  const std::size_t first_output = values.size(), count = first_output + function.outputs().size();
  if (count > most_columns) fail<InternalError>("a call has {} columns", count);
  for (std::size_t i = 0; i < first_output; ++i) {
    if (!read_number(values[i], numbers[i])) return nb::none();
  }
  const std::span inputs(numbers.data(), first_output), outputs(inputs.end(), count - first_output);
  without_gil([&] {
    if (options.backend == Backend::automatic || options.backend == Backend::cpu)
      return function.run_point(inputs, outputs);
    std::array<Column, most_columns> columns;
    for (std::size_t i = 0; i < count; ++i) columns[i] = Column::of(&numbers[i]);
    function.run({columns.data(), inputs.size()}, {&columns[first_output], outputs.size()}, 1, options);
  });
  nb::object results = new_tuple(outputs.size());
  for (Py_ssize_t i = 0; i < std::ssize(outputs); ++i)
    PyTuple_SetItem(results.ptr(), i, nb::float_(outputs[i]).release().ptr());
  return results;
}

ColumnFunction utm_function(std::string_view kind, const std::string& ellipsoid,
                            std::optional<double> tolerance) {
  constexpr std::array makers = {to_own_utm_zones, to_utm_zones, from_utm_zones};
  return makers[choose("kind", kind, {"own", "given", "back"})](
      {ellipsoid, tolerance.value_or(finest_tolerance)});
}

}  // namespace

void bind_column_function(nb::module_& module) {
  module.def("utm_function", utm_function, nb::arg(), nb::arg(), nb::arg().none(),
             nb::call_guard<WithoutGil>());
  module.def("large_output", large_output);
  nb::class_<ColumnFunction>(module, "ColumnFunction")
      .def("inputs", &ColumnFunction::inputs)
      .def("outputs", &ColumnFunction::outputs)
      .def("run", run, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("run_point", run_point)
      .def("ptx", &ColumnFunction::ptx, nb::call_guard<WithoutGil>());
}

}  // namespace warpsmith::python
