// What libproj says of operations and CRSs, and which operation a point takes.
#include "warpsmith/definitions.h"

#include <nanobind/ndarray.h>

#include "python/native/bindings.h"
#include "warpsmith/operations.h"

namespace warpsmith::python {
namespace {

template <class Number>
using Vector = nb::ndarray<Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Notation make_notation(std::string_view name, bool multiline, std::optional<int> indentation) {
  const int kind = choose("version", name,
                          {"WKT2_2019", "WKT2_2019_SIMPLIFIED", "WKT2_2015", "WKT2_2015_SIMPLIFIED",
                           "WKT1_GDAL", "WKT1_ESRI", "PROJJSON", "PROJ_5", "PROJ_4"});
  return {static_cast<Notation::Kind>(kind), multiline, indentation};
}

nb::dict define(const Transformer& transformer, std::size_t position) {
  const OperationDefinition found = without_gil([&] { return operation_definition(transformer, position); });
  constexpr std::array kinds = {"conversion", "transformation", "concatenated", "other"};
  const std::optional<Bounds>& area = found.area;
  return record({{"kind", kinds[static_cast<std::size_t>(found.kind)]},
                 {"proj", found.proj},
                 {"parameters", found.parameters},
                 {"name", found.name},
                 {"remarks", found.remarks},
                 {"scope", found.scope},
                 {"accuracy", found.accuracy},
                 {"area", area ? nb::object(nb::make_tuple(area->xmin, area->ymin, area->xmax, area->ymax,
                                                           found.area_name))
                               : nb::none()},
                 {"source_crs", found.source_crs},
                 {"target_crs", found.target_crs}});
}

/// `columns` are x, y, z and t, of which the last two may be empty.
void write_taken(const Transformer& transformer, const std::vector<Vector<const double>>& columns,
                 const TransformOptions& options, const Vector<int>& result) {
  const auto column = [&](std::size_t axis) {
    return std::span(columns.at(axis).data(), columns.at(axis).size());
  };
  if (result.size() != column(0).size()) fail<InternalError>("the result must be as long as x");
  const WithoutGil release;
  std::ranges::copy(operations_taken(transformer, {column(0), column(1), column(2), column(3)}, options),
                    result.data());
}

}  // namespace

void bind_definitions(nb::module_& module) {
  using Released = nb::call_guard<WithoutGil>;
  nb::class_<Notation>(module, "Notation").def_static("make", make_notation);
  module.def("operation_definition", define);
  module.def("write_operation", write_operation, Released());
  module.def("write_crs", write_crs, Released());
  module.def("geodetic_crs", geodetic_crs, Released());
  module.def("with_xy_order", with_xy_order, Released());
  module.def("has_inverse", has_inverse);
  module.def("operations_taken", write_taken);
}

}  // namespace warpsmith::python
