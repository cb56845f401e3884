// Transformer, its options, and the strategies.
#include "warpsmith/transformer.h"

#include <nanobind/stl/array.h>

#include "python/native/calls.h"
#include "python/native/columns.h"
#include "python/native/few_points.h"
#include "warpsmith/strategies.h"

namespace warpsmith::python {
namespace {

using Box = std::array<double, 4>;

std::optional<Bounds> to_bounds(const std::optional<Box>& box) {
  if (!box) return {};
  const auto [xmin, ymin, xmax, ymax] = *box;
  return Bounds{xmin, ymin, xmax, ymax};
}

nb::object describe(const std::optional<Bounds>& box) {
  return box ? nb::object(nb::make_tuple(box->xmin, box->ymin, box->xmax, box->ymax)) : nb::none();
}

nb::dict describe_operation(const OperationInfo& operation) {
  const auto grid = [](const GridInfo& info) { return nb::make_tuple(info.name, info.available); };
  return record({{"name", operation.name},
                 {"pipeline", operation.pipeline},
                 {"accuracy", operation.accuracy},
                 {"area_name", operation.area_name},
                 {"area", describe(operation.area)},
                 {"grids", tuple_of(operation.grids, grid)},
                 {"ballpark", operation.ballpark},
                 {"usable", operation.usable}});
}

nb::dict describe_decision(const Decision& decision) {
  const std::optional<FitInfo>& fit = decision.fit;
  return record(
      {{"family", decision.family},
       {"operation", decision.operation},
       {"implementation_id", decision.implementation_id},
       {"fallback", decision.fallback},
       {"reason", decision.reason},
       {"fit", fit ? nb::object(nb::make_tuple(fit->form, describe(fit->domain), fit->terms, fit->error))
                   : nb::none()}});
}

nb::dict describe_strategy(const StrategyInfo& strategy) {
  return record({{"implementation_id", strategy.implementation_id},
                 {"family", strategy.family},
                 {"direction", strategy.direction},
                 {"operations", strategy.operations},
                 {"precisions", tuple_of(strategy.precisions)},
                 {"domain", strategy.domain},
                 {"guard", strategy.guard},
                 {"accuracy", nb::make_tuple(strategy.error_contract, strategy.max_physical_scale_m)},
                 {"fallback", strategy.fallback},
                 {"priority", strategy.priority}});
}

TransformOptions make_options(std::string_view direction, std::string_view precision,
                              std::string_view transcendentals, const std::string& strategy,
                              std::optional<double> tolerance, bool radians, std::optional<double> epoch,
                              std::string_view backend, std::optional<int> device, int threads,
                              std::size_t chunk_size) {
  return {.direction = static_cast<Direction>(choose("direction", direction, {"FORWARD", "INVERSE"})),
          .precision = static_cast<Precision>(choose("precision", precision, {"auto", "fp64", "fp32", "ds"})),
          .transcendentals = static_cast<Transcendentals>(
              choose("transcendentals", transcendentals, {"auto", "native", "accelerated"})),
          .strategy = strategy,
          .radians = radians,
          .epoch = epoch,
          .backend = to_backend(backend),
          .device = device,
          .threads = threads,
          .chunk_size = chunk_size,
          .tolerance = tolerance.value_or(finest_tolerance)};
}

/// `given` is x, y, z and t, then the same of the outputs; or else an array of rows and its output. `unseen`
/// says that the outputs are new arrays of a library that knows nothing of writes: they are written even if
/// immutable, and are complete on return.
void run(const Transformer& transformer, const nb::tuple& given, const TransformOptions& options,
         nb::handle stream, bool unseen, bool chunked, nb::handle progress) {
  static constexpr std::array separate_names = {"x", "y", "z", "t", "out_x", "out_y", "out_z", "out_t"};
  static constexpr std::array row_names = {"the array", "the result"};
  const bool rows = given.size() == row_names.size();
  const std::span<const char* const> names = rows ? std::span<const char* const>(row_names) : separate_names;
  if (given.size() != names.size()) fail<InternalError>("a call takes {} arrays", names.size());
  std::array<nb::handle, separate_names.size()> objects;
  for (std::size_t index = 0; index < names.size(); ++index) objects[index] = given[index];
  Borrowed arrays({objects.data(), names.size()}, names, stream);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (!arrays[index] && index % 4 < 2) fail("{} is None", names[index]);
  }
  const BorrowedColumns columns = rows ? columns_of_rows(arrays) : separate_columns(arrays);
  claim_outputs(arrays, names.size() / 2, unseen);
  if (!arrays.on_device()) {
    return run_on_host(options, progress, [&](const TransformOptions& watched) {
      transformer.transform_columns(columns.input, columns.output, columns.count, watched);
    });
  }
  if (chunked) fail("transform_chunked takes host arrays: for arrays on a GPU, use transform_buffers");
  run_on_device(arrays, options, unseen, [&](std::span<const Stream> producers) {
    transformer.transform_device_columns(columns.input, columns.output, columns.count, arrays.stream(),
                                         options, producers);
  });
}

nb::dict describe_job(const Transformer& transformer, const TransformOptions& options) {
  const Description found = without_gil([&] { return transformer.describe(options.direction); });
  const auto end = [](const EndInfo& info) {
    constexpr std::array kinds = {"unknown", "geographic", "projected", "geocentric"};
    return nb::make_tuple(kinds[static_cast<std::size_t>(info.kind)], info.turn, info.latitude_first,
                          info.semi_major_axis);
  };
  return record({{"input", end(found.input)},
                 {"output", end(found.output)},
                 {"reads_z", found.reads_z},
                 {"changes_z", found.changes_z},
                 {"reads_t", found.reads_t},
                 {"changes_t", found.changes_t}});
}

nb::tuple parameters(const TransformBody& body) {
  const ParameterBlock block = body.parameters();
  const auto table = [](const ParameterBlock::Table& each) {
    return nb::make_tuple(each.offset, nb::bytes(each.bytes.data(), each.bytes.size()));
  };
  return nb::make_tuple(nb::bytes(block.bytes.data(), block.bytes.size()), tuple_of(block.tables, table));
}

Transformer from_crs(const std::string& source, const std::string& target, bool always_xy,
                     const std::optional<Box>& area, std::optional<double> accuracy, bool allow_ballpark,
                     bool only_best, const std::string& operation, const std::string& authority,
                     bool force_over, bool follow_only_best_default) {
  const WithoutGil release;
  return Transformer::from_crs(source, target,
                               {always_xy, to_bounds(area), accuracy, allow_ballpark, only_best, operation,
                                authority, force_over, follow_only_best_default});
}

Transformer from_pipeline(const std::string& pipeline, const std::optional<Box>& area) {
  const WithoutGil release;
  return Transformer::from_pipeline(pipeline, to_bounds(area));
}

}  // namespace

void bind_transformer(nb::module_& module) {
  using Released = nb::call_guard<WithoutGil>;
  nb::class_<TransformOptions>(module, "Options").def_static("make", make_options);
  nb::class_<Workload>(module, "Workload")
      .def_static("make", [](const std::string& device, std::optional<std::size_t> size, int dimensions) {
        return Workload{device, size, dimensions};
      });
  nb::class_<Transformer>(module, "Transformer", nb::is_weak_referenceable())
      .def_static("from_crs", from_crs, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
                  nb::arg(), nb::arg(), nb::arg(), nb::arg() = "", nb::arg() = false, nb::arg() = true)
      .def_static("from_pipeline", from_pipeline)
      .def("run", run, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none())
      .def("bounds",
           [](const Transformer& self, const Box& box, int densify, const TransformOptions& options) {
             return describe(
                 without_gil([&] { return self.transform_bounds(*to_bounds(box), densify, options); }));
           })
      .def("operations",
           [](const Transformer& self) { return tuple_of(self.operations(), describe_operation); })
      .def("is_current", &Transformer::is_current, Released())
      .def("warnings", [](const Transformer& self) { return self.warnings(); })
      .def("explain",
           [](const Transformer& self, const TransformOptions& options, const Workload& workload) {
             const Explanation found = without_gil([&] { return self.explain_strategy(options, workload); });
             return nb::make_tuple(tuple_of(found.decisions, describe_decision), found.error);
           })
      .def("compile", &Transformer::compile, Released())
      .def("describe", describe_job)
      .def("ptx", &Transformer::ptx, Released())
      .def("body", [](const Transformer& self, const TransformOptions& options, const Workload& workload) {
        return without_gil([&] { return self.body(options, workload); });
      });
  const auto any = nb::arg().none();
  nb::class_<FewPoints>(module, "FewPoints")
      .def(nb::init<Transformer>())
      .def("run", &FewPoints::run, any, any, any, any, any, any);
  nb::class_<TransformBody>(module, "TransformBody")
      .def("parameters", parameters)
      .def("source", [](const TransformBody& self, const std::string& name) {
        return without_gil([&] { return self.source(name); });
      });
  module.def("warm_up", warm_up, Released());
  module.def("strategies", [] { return tuple_of(list_strategies(), describe_strategy); });
  module.def("qualification_warnings", [] { return qualification_warnings(); });
}

}  // namespace warpsmith::python
