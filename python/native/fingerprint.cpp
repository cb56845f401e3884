// Fingerprints of columns and of record batches, and checked views of integers on a GPU.
#include "warpsmith/fingerprint.h"

#include <algorithm>
#include <list>

#include "python/native/arrays.h"

namespace warpsmith::python {
namespace {

constexpr std::array<std::string_view, 4> backend_names = {"auto", "cpu", "cuda", "reference"};

nb::dict describe(const Fingerprint& found) {
  return record({{"digest", to_hex(found.digest)},
                 {"count", found.count},
                 {"ordered", found.ordered},
                 {"logical", found.logical},
                 {"start", found.start}});
}

nb::tuple describe(const TransferCounts& bytes) {
  return nb::make_tuple(bytes.host_to_device_bytes, bytes.device_to_host_bytes, bytes.device_buffer_bytes);
}

nb::dict describe(const Fingerprinted<Fingerprint>& found) {
  nb::dict fields = describe(found.value);
  fields["backend"] = backend_names[static_cast<std::size_t>(found.backend)];
  fields["transfers"] = describe(found.transfers);
  return fields;
}

Fingerprint from_attributes(nb::handle object) {
  return {.ordered = nb::cast<bool>(object.attr("ordered")),
          .logical = nb::cast<bool>(object.attr("logical")),
          .start = nb::cast<std::uint64_t>(object.attr("start")),
          .count = nb::cast<std::uint64_t>(object.attr("count")),
          .digest = parse_digest(nb::cast<std::string>(object.attr("digest")))};
}

FingerprintOptions make_options(bool ordered, bool logical, std::uint64_t start, std::string_view backend,
                                int threads, std::optional<std::size_t> max_words,
                                std::optional<std::size_t> max_records) {
  FingerprintOptions options = {.ordered = ordered,
                                .logical = logical,
                                .start = start,
                                .backend = to_backend(backend),
                                .threads = threads};
  options.max_words = max_words.value_or(options.max_words);
  options.max_records = max_records.value_or(options.max_records);
  return options;
}

/// In slices, between which Python may handle Ctrl-C.
Fingerprinted<Fingerprint> on_host(const std::vector<std::span<const std::uint64_t>>& columns,
                                   FingerprintOptions options) {
  constexpr std::size_t slice = std::size_t{1} << 21;
  const std::size_t size = columns.front().size();
  Fingerprinted<Fingerprint> total;
  for (std::size_t first = 0; first == 0 || first < size; first += slice) {
    const std::size_t count = std::min(slice, size - first);
    std::vector<std::span<const std::uint64_t>> rows = columns;
    for (auto& column : rows) column = column.subspan(first, count);
    const Fingerprinted<Fingerprint> part = without_gil([&] { return fingerprint_words(rows, options); });
    total.value = first == 0 ? part.value : merge(total.value, part.value);
    total.backend = part.backend;
    total.transfers += part.transfers;
    if (options.ordered) options.start += count;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  return total;
}

nb::dict of_columns(const std::vector<nb::handle>& objects, const std::vector<std::string>& names,
                    const FingerprintOptions& options, nb::handle stream) {
  std::vector<const char*> labels(names.size());
  std::ranges::transform(names, labels.begin(), &std::string::c_str);
  Borrowed arrays(objects, labels, stream);
  if (!arrays.on_device()) {
    std::vector<std::span<const std::uint64_t>> columns(objects.size());
    for (std::size_t index = 0; index < columns.size(); ++index) columns[index] = arrays[index]->words();
    return describe(on_host(columns, options));
  }
  if (options.backend != Backend::automatic && options.backend != Backend::cuda) {
    fail("the arrays are on a GPU, so the back end must be 'auto' or 'cuda'");
  }
  std::vector<DeviceView> views(objects.size());
  for (std::size_t index = 0; index < views.size(); ++index) views[index] = arrays[index]->view();
  return describe(without_gil([&] { return fingerprint(views, arrays.stream(), options); }));
}

/// A warpsmith.RecordBatch, whose three arrays of uint64 stay borrowed as long as this lives.
class BorrowedBatch {
 public:
  explicit BorrowedBatch(nb::handle object) {
    const auto words = [&](const char* name) {
      const nb::object array = object.attr(name);
      return arrays_.emplace_back(std::array<nb::handle, 1>{array}, std::array{name}, nb::none())[0]->words();
    };
    batch = {words("words"), words("offsets"), words("lengths")};
  }

  RecordBatch batch;

 private:
  std::list<Borrowed> arrays_;
};

nb::dict of_batches(nb::handle iterator, const FingerprintOptions& options) {
  std::optional<BorrowedBatch> current;
  const auto next = [&]() -> std::optional<RecordBatch> {
    const WithGil held;
    const nb::object object = nb::steal(calling_python([&] { return PyIter_Next(iterator.ptr()); }));
    if (PyErr_Occurred() || PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!object) return {};
    return current.emplace(object).batch;
  };
  return describe(without_gil([&] { return fingerprint_batches(next, options); }));
}

nb::tuple contributions(nb::handle object, const FingerprintOptions& options) {
  const BorrowedBatch borrowed(object);
  const auto found = without_gil([&] { return record_contributions(borrowed.batch, options); });
  return nb::make_tuple(nb::bytearray(found.value.data(), found.value.size() * sizeof(Digest)),
                        backend_names[static_cast<std::size_t>(found.backend)], describe(found.transfers));
}

/// Makes the driver's checks, waits for the producer's stream, and returns the device.
int verify_integers(nb::handle object, std::optional<std::uint64_t> id) {
  Borrowed arrays(std::array{object}, std::array{"the array"}, nb::none());
  const Array& array = *arrays[0];
  if (array.kind != 'i' && array.kind != 'u')
    fail("the array must hold integers, but is {}", array.type_name());
  if (array.shape.size() != 1) fail("the array must have one dimension, not {}", array.shape.size());
  const DeviceView view = array.view(id);
  return without_gil([&] {
    const int device = view.verify();
    if (view.producer()) view.producer()->synchronize(device);
    return device;
  });
}

}  // namespace

void bind_fingerprint(nb::module_& module) {
  nb::class_<FingerprintOptions>(module, "FingerprintOptions").def_static("make", make_options);
  module.def("fingerprint_columns", of_columns, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("fingerprint_batches", of_batches);
  module.def("record_contributions", contributions);
  module.def("verify_integers", verify_integers);
  module.def("merge_fingerprints", [](nb::handle a, nb::handle b) {
    return describe(merge(from_attributes(a), from_attributes(b)));
  });
}

}  // namespace warpsmith::python
