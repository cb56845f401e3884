// Geod, and the derivatives of a transform.
#include <nanobind/ndarray.h>

#include "python/native/calls.h"
#include "warpsmith/derivatives.h"
#include "warpsmith/geod.h"

namespace warpsmith::python {
namespace {

template <class Number>
using Vector = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// The doubles of the result, as bytes.
template <auto Measure>
nb::bytearray measure(const Geod& geod, const Vector<double>& lon, const Vector<double>& lat,
                      const Vector<std::int64_t>& offsets, const TransformOptions& options) {
  const Vertices vertices{
      {lon.data(), lon.size()}, {lat.data(), lat.size()}, {offsets.data(), offsets.size()}};
  decltype((geod.*Measure)(vertices, options)) results;
  run_on_host(options, nb::none(),
              [&](const TransformOptions& watched) { results = (geod.*Measure)(vertices, watched); });
  return nb::bytearray(results.data(), std::span(results).size_bytes());
}

template <auto Problem>
ColumnFunction problem(const Geod& geod, bool radians, bool back_azimuth) {
  return without_gil([&] { return (geod.*Problem)({radians, back_azimuth}); });
}

}  // namespace

void bind_geodesy(nb::module_& module) {
  nb::class_<Geod>(module, "Geod")
      .def(nb::init<const std::string&>(), nb::call_guard<WithoutGil>())
      .def(nb::init<double, double>(), nb::call_guard<WithoutGil>())
      .def("a", &Geod::a)
      .def("f", &Geod::f)
      .def("fwd", problem<&Geod::fwd>)
      .def("inv", problem<&Geod::inv>)
      .def("distance", problem<&Geod::distance>)
      .def("edge", problem<&Geod::edge>)
      .def("ring_area",
           [](const Geod& self, double areas, double turns) { return self.ring_area(areas, turns); })
      .def("line_lengths", measure<&Geod::line_lengths>)
      .def("ring_measures", measure<&Geod::ring_measures>);
  using Released = nb::call_guard<WithoutGil>;
  module.def("jacobian", [](const Transformer& transformer, const TransformOptions& options, bool z, bool t) {
    return without_gil([&] { return jacobian(transformer, options, {z, t}); });
  });
  module.def("factors", factors, Released());
  module.def("vector_transform", vector_transform, Released());
}

}  // namespace warpsmith::python
