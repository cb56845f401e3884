// Fingerprints of coordinate columns.
#include "warpsmith/fingerprint.h"

#include "python/native/arrays.h"

namespace warpsmith::python {
namespace {

constexpr std::array<const char*, 4> column_names = {"x", "y", "z", "t"};
constexpr std::array<std::string_view, 4> backend_names = {"auto", "cpu", "cuda", "reference"};

nb::dict describe(const Fingerprint& found) {
  return record({{"digest", to_hex(found.digest)},
                 {"count", found.count},
                 {"ordered", found.ordered},
                 {"logical", found.logical},
                 {"start", found.start}});
}

Fingerprint from_attributes(nb::handle object) {
  return {.ordered = nb::cast<bool>(object.attr("ordered")),
          .logical = nb::cast<bool>(object.attr("logical")),
          .start = nb::cast<std::uint64_t>(object.attr("start")),
          .count = nb::cast<std::uint64_t>(object.attr("count")),
          .digest = parse_digest(nb::cast<std::string>(object.attr("digest")))};
}

Fingerprinted<Fingerprint> on_device(Borrowed& arrays, const FingerprintOptions& options) {
  if (options.backend != Backend::automatic && options.backend != Backend::cuda) {
    fail("the arrays are on a GPU, so the back end must be 'auto' or 'cuda'");
  }
  std::vector<DeviceView> views;
  for (std::size_t axis = 0; axis < column_names.size(); ++axis) {
    if (arrays[axis]) views.push_back(arrays[axis]->view());
  }
  return without_gil([&] { return fingerprint(views, arrays.stream(), options); });
}

/// In slices, between which Python may handle Ctrl-C.
Fingerprinted<Fingerprint> on_host(Borrowed& arrays, FingerprintOptions options) {
  constexpr std::size_t slice = std::size_t{1} << 21;
  const auto size = static_cast<std::size_t>(arrays[0]->size);
  Fingerprinted<Fingerprint> total;
  for (std::size_t first = 0; first == 0 || first < size; first += slice) {
    const std::size_t count = std::min(slice, size - first);
    const auto column = [&](std::size_t axis) {
      return arrays[axis] ? arrays[axis]->span<const double>().subspan(first, count)
                          : std::span<const double>();
    };
    const Coordinates<const double> rows = {column(0), column(1), column(2), column(3)};
    const Fingerprinted<Fingerprint> part = without_gil([&] { return fingerprint(rows, options); });
    total = {first == 0 ? part.value : merge(total.value, part.value), part.backend};
    if (options.ordered) options.start += count;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  return total;
}

nb::dict run(nb::handle sequence, bool ordered, bool logical, std::uint64_t start, std::string_view backend,
             int threads, nb::handle stream) {
  std::vector<nb::handle> columns;
  for (const nb::handle column : nb::cast<nb::list>(sequence)) columns.push_back(column);
  if (columns.size() != column_names.size())
    fail<InternalError>("a call takes {} columns", column_names.size());
  const FingerprintOptions options = {.ordered = ordered,
                                      .logical = logical,
                                      .start = start,
                                      .backend = to_backend(backend),
                                      .threads = threads};
  Borrowed arrays(columns, column_names, stream);
  const auto found = arrays.on_device() ? on_device(arrays, options) : on_host(arrays, options);
  nb::dict fields = describe(found.value);
  fields["backend"] = backend_names[static_cast<std::size_t>(found.backend)];
  return fields;
}

}  // namespace

void bind_fingerprint(nb::module_& module) {
  module.def("fingerprint", run, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
  module.def("merge_fingerprints", [](nb::handle a, nb::handle b) {
    return describe(merge(from_attributes(a), from_attributes(b)));
  });
}

}  // namespace warpsmith::python
