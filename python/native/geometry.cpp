// transform_geometry, on objects that offer Arrow's capsules.
#include "warpsmith/geometry.h"

#include <nanobind/ndarray.h>

#include <cerrno>

#include "python/native/arrays.h"

namespace warpsmith::python {
namespace {

/// An array in any number of chunks. It can be exported again and again.
struct Chunks {
  ArrowField field;
  std::vector<ArrowValues> values;
};

template <class Structure>
constexpr const char* capsule_name = std::same_as<Structure, ArrowSchema>        ? "arrow_schema"
                                     : std::same_as<Structure, ArrowArray>       ? "arrow_array"
                                     : std::same_as<Structure, ArrowDeviceArray> ? "arrow_device_array"
                                                                                 : "arrow_array_stream";

template <class Structure>
Structure* content_of(nb::handle capsule) {
  if (!PyCapsule_IsValid(capsule.ptr(), capsule_name<Structure>)) {
    fail("expected a capsule named {}, not {}", capsule_name<Structure>, nb::repr(capsule).c_str());
  }
  return static_cast<Structure*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Structure>));
}

/// Unless a receiver has moved the structure away, the capsule releases it.
template <class Structure, class Fill>
nb::capsule capsule_of(const Fill& fill) {
  const auto destroy = [](void* pointer) noexcept {
    const std::unique_ptr<Structure> structure(static_cast<Structure*>(pointer));
    if constexpr (std::same_as<Structure, ArrowDeviceArray>) {
      if (structure->array.release) structure->array.release(&structure->array);
    } else {
      if (structure->release) structure->release(structure.get());
    }
  };
  nb::capsule capsule(new Structure{}, capsule_name<Structure>, destroy);
  fill(content_of<Structure>(capsule));
  return capsule;
}

template <class Structure>
Chunks from_array(nb::handle schema, nb::handle array) {
  return {ArrowField::take(content_of<ArrowSchema>(schema)),
          {ArrowValues::take(content_of<Structure>(array))}};
}

/// The producer may need other Python threads to make its chunks, so it is asked without the GIL.
Chunks from_stream(nb::handle capsule) {
  ArrowArrayStream* stream = content_of<ArrowArrayStream>(capsule);
  if (!stream->release) fail("the Arrow stream was already consumed");
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* reason = stream->get_last_error(stream);
    fail("the Arrow stream failed: {}", reason ? reason : std::strerror(status));
  };
  const nb::gil_scoped_release released;
  ArrowSchema schema{};
  check(stream->get_schema(stream, &schema));
  Chunks chunks{ArrowField::take(&schema)};
  for (ArrowArray array{}; check(stream->get_next(stream, &array)), array.release;) {
    chunks.values.push_back(ArrowValues::take(&array));
  }
  return chunks;
}

void export_stream(const Chunks& chunks, ArrowArrayStream* stream) {
  struct Reader {
    Chunks chunks;
    std::size_t next = 0;

    static Reader& of(ArrowArrayStream* stream) { return *static_cast<Reader*>(stream->private_data); }
    static int get_schema(ArrowArrayStream* stream, ArrowSchema* schema) noexcept try {
      of(stream).chunks.field.export_to(schema);
      return 0;
    } catch (const std::bad_alloc&) {
      return ENOMEM;
    }
    static int get_next(ArrowArrayStream* stream, ArrowArray* array) noexcept try {
      auto& [chunks, next] = of(stream);
      *array = {};
      if (next < chunks.values.size()) std::exchange(chunks.values[next++], {}).export_to(array);
      return 0;
    } catch (const std::exception&) {
      return ENOMEM;
    }
    static void release(ArrowArrayStream* stream) {
      delete &of(stream);
      stream->release = nullptr;
    }
  };
  *stream = {Reader::get_schema, Reader::get_next, [](ArrowArrayStream*) -> const char* { return nullptr; },
             Reader::release, new Reader{chunks}};
}

template <class Structure>
nb::capsule export_array(const Chunks& chunks) {
  return capsule_of<Structure>([&](Structure* array) { chunks.values.at(0).export_to(array); });
}

nb::object to_numpy(std::vector<GeometryBox> boxes) {
  constexpr std::size_t numbers = sizeof(GeometryBox) / sizeof(double);
  auto* kept = new std::vector(std::move(boxes));
  const nb::capsule owner(kept, [](void* pointer) noexcept { delete static_cast<decltype(kept)>(pointer); });
  return nb::ndarray<nb::numpy, double>(kept->data(), {kept->size(), numbers}, owner).cast();
}

nb::dict transform(const Transformer& transformer, const Chunks& input, const TransformOptions& settings,
                   const std::vector<std::string>& columns, bool check_crs, bool boxes, bool count_on_device,
                   std::size_t first_row, nb::handle stream) {
  GeometryOptions options{settings,
                          columns,
                          check_crs,
                          boxes,
                          count_on_device,
                          first_row,
                          stream.is_none() ? Stream() : to_stream(stream)};
  Chunks output;
  GeometryResult all;
  if (input.values.empty())
    output.field = without_gil([&] { return transformed_field(transformer, input.field, options); });
  for (const ArrowValues& values : input.values) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    GeometryResult one =
        without_gil([&] { return transform_geometry(transformer, input.field, values, options); });
    options.first_row += values.length;
    output.field = std::move(one.field);
    output.values.push_back(std::move(one.values));
    if (all.boxes.empty()) std::swap(all.boxes, one.boxes);
    all.boxes.insert(all.boxes.end(), one.boxes.begin(), one.boxes.end());
    all.failed_vertices += one.failed_vertices;
    if (!all.first_failed_row) all.first_failed_row = one.first_failed_row;
    all.warnings = std::move(one.warnings);
  }
  const nb::object rows = boxes ? to_numpy(std::move(all.boxes)) : nb::none();
  return record({{"chunks", output},
                 {"boxes", rows},
                 {"failed_vertices", all.failed_vertices},
                 {"first_failed_row", all.first_failed_row},
                 {"warnings", all.warnings}});
}

}  // namespace

void bind_geometry(nb::module_& module) {
  nb::class_<Chunks>(module, "ArrowChunks")
      .def_static("from_array", from_array<ArrowArray>)
      .def_static("from_device_array", from_array<ArrowDeviceArray>)
      .def_static("from_stream", from_stream)
      .def("on_device", [](const Chunks& self) { return !self.values.empty() && self.values[0].device; })
      .def("schema",
           [](const Chunks& self) {
             return capsule_of<ArrowSchema>([&](ArrowSchema* schema) { self.field.export_to(schema); });
           })
      .def("array", export_array<ArrowArray>)
      .def("device_array", export_array<ArrowDeviceArray>)
      .def("stream", [](const Chunks& self) {
        return capsule_of<ArrowArrayStream>([&](ArrowArrayStream* stream) { export_stream(self, stream); });
      });
  module.def("transform_geometry", transform, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace warpsmith::python
