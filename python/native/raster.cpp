// The plan of a warp. warpsmith.raster gives it arrays whose axes are bands, rows and columns.
#include "warpsmith/raster.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>

#include "python/native/calls.h"

namespace warpsmith::python {
namespace {

using namespace raster;
using GridFields = std::tuple<std::array<double, 6>, int, int>;
using WindowFields = std::array<int, 4>;

Grid to_grid(const GridFields& fields) {
  const auto& [transform, width, height] = fields;
  return {std::bit_cast<Affine>(transform), width, height};
}

Plan make_plan(const Transformer& transformer, const GridFields& source, const GridFields& destination,
               std::string_view resampling, const std::optional<std::array<double, 2>>& scale,
               std::optional<double> epoch, bool exact, const WindowFields& window, int threads) {
  const auto method = static_cast<Resampling>(
      choose("resampling", resampling, {"nearest", "bilinear", "cubic", "lanczos", "average"}));
  const WithoutGil release;
  return Plan({transformer, to_grid(source), to_grid(destination), method, scale, epoch, exact},
              std::bit_cast<Window>(window), threads);
}

Samples samples_of(const Array& array) {
  const bool is_known = array.kind == 'f' ? array.item_bytes == 4 || array.item_bytes == 8
                                          : array.kind != '?' && array.item_bytes <= 4;
  if (!is_known) {
    fail("{} is {}, but must be float32, float64 or integers of up to 32 bits: convert it first", array.name,
         array.type_name());
  }
  const int width = std::countr_zero(static_cast<unsigned>(array.item_bytes));
  const auto type =
      static_cast<Samples::Type>(array.kind == 'f' ? 4 + width : 2 * width + (array.kind == 'i'));
  return {reinterpret_cast<const void*>(array.address), type, array.stride(2), array.stride(1),
          array.stride(0)};
}

/// The arrays are the samples and the mask.
Image image_of(Borrowed& arrays, int column, int row, std::optional<double> nodata) {
  const Array& array = *arrays[0];
  if (array.shape.size() != 3 || std::ranges::max(array.shape) > std::numeric_limits<int>::max())
    fail("{} must have bands, rows and columns, and under 2^31 of each", array.name);
  return {samples_of(array),
          {column, row, static_cast<int>(array.shape[2]), static_cast<int>(array.shape[1])},
          static_cast<int>(array.shape[0]),
          nodata,
          arrays[1] ? std::optional(samples_of(*arrays[1])) : std::nullopt};
}

/// `given` is the source and its mask, and then the same of the destination.
void apply(const Plan& plan, const nb::tuple& given, const std::array<int, 2>& source_corner,
           std::optional<double> source_nodata, std::optional<double> nodata, bool keep, int threads) {
  static constexpr std::array input_names = {"the source", "the source's mask"};
  static constexpr std::array output_names = {"the destination", "the destination's mask"};
  const std::array<nb::handle, 2> read = {given[0], given[1]}, written = {given[2], given[3]};
  Borrowed outputs(written, output_names, nb::none());
  const nb::object stream = outputs.on_device() ? nb::cast(outputs.stream().handle()) : nb::none();
  Borrowed inputs(read, input_names, stream);
  if (inputs.on_device() && !outputs.on_device()) fail("the source is on a GPU, but the destination is not");
  claim_outputs(outputs, 0, false);
  const Image source = image_of(inputs, source_corner[0], source_corner[1], source_nodata);
  const Image destination = image_of(outputs, plan.window().column, plan.window().row, nodata);
  if (!outputs.on_device()) return without_gil([&] { plan.apply(source, destination, {keep, threads}); });
  run_on_device(inputs, {}, false, [&](std::span<const Stream> producers) {
    plan.apply(source, destination, {keep, threads, inputs.stream(), {producers.begin(), producers.end()}});
  });
}

GridFields suggest_grid(const Transformer& transformer, const GridFields& source,
                        std::optional<double> epoch) {
  const Grid grid = without_gil([&] { return default_grid(transformer, to_grid(source), epoch); });
  return {std::bit_cast<std::array<double, 6>>(grid.transform), grid.width, grid.height};
}

}  // namespace

void bind_raster(nb::module_& module) {
  static constexpr auto fields = [](const Window& window) { return std::bit_cast<WindowFields>(window); };
  nb::class_<Plan>(module, "RasterPlan")
      .def_static("make", make_plan)
      .def("source_window", [](const Plan& self) { return fields(self.source_window()); })
      .def("source_parts", [](const Plan& self) { return tuple_of(self.source_parts(), fields); })
      .def("scale", &Plan::scale)
      .def("exact_pixels", &Plan::exact_pixels)
      .def("apply", apply);
  module.def("default_grid", suggest_grid);
}

}  // namespace warpsmith::python
