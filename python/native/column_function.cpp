// ColumnFunction, and those of UTM zones.
#include "warpsmith/column_function.h"

#include "python/native/calls.h"
#include "python/native/columns.h"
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

nb::tuple run_point(const ColumnFunction& function, std::vector<double> point,
                    const TransformOptions& options) {
  const std::size_t first_output = point.size();
  point.resize(first_output + function.outputs().size());
  std::vector<Column> columns(point.size());
  for (std::size_t i = 0; i < point.size(); ++i) columns[i] = Column::of(&point[i]);
  const std::span all(columns);
  without_gil([&] { return function.run(all.first(first_output), all.subspan(first_output), 1, options); });
  return tuple_of(std::span(point).subspan(first_output));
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
  nb::class_<ColumnFunction>(module, "ColumnFunction")
      .def("inputs", &ColumnFunction::inputs)
      .def("outputs", &ColumnFunction::outputs)
      .def("run", run, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("run_point", run_point)
      .def("ptx", &ColumnFunction::ptx, nb::call_guard<WithoutGil>());
}

}  // namespace warpsmith::python
