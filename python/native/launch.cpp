// Loading and launching PTX, and tensor maps. warpsmith.device turns Python's values into their bytes.
#include <nanobind/stl/array.h>

#include "python/native/arrays.h"
#include "warpsmith/target.h"
#include "warpsmith/tensor_map.h"

namespace warpsmith::python {
namespace {

using Sizes = std::array<unsigned, 3>;

Launch::Extent to_extent(const Sizes& sizes) { return {sizes[0], sizes[1], sizes[2]}; }

void launch(const DeviceModule& module, const std::string& entry, const Sizes& grid, const Sizes& block,
            const std::optional<Sizes>& cluster, std::size_t shared_bytes, bool cooperative,
            bool overlap_previous, nb::handle stream, const std::vector<nb::bytes>& arguments) {
  const Launch shape{to_extent(grid),
                     to_extent(block),
                     shared_bytes,
                     to_stream(stream),
                     cluster ? std::optional(to_extent(*cluster)) : std::nullopt,
                     cooperative,
                     overlap_previous};
  std::vector<std::span<const std::byte>> bytes;
  bytes.reserve(arguments.size());
  for (const nb::bytes& argument : arguments)
    bytes.emplace_back(static_cast<const std::byte*>(argument.data()), argument.size());
  without_gil([&] { module.launch_bytes(entry, shape, bytes); });
}

nb::bytes tensor_map(std::uintptr_t address, int element_bytes, const std::vector<std::uint64_t>& shape,
                     const std::vector<std::uint32_t>& box, int swizzle_bytes,
                     const std::vector<std::uint64_t>& strides) {
  const TensorMap map =
      without_gil([&] { return TensorMap({address, element_bytes, shape, box, swizzle_bytes, strides}); });
  return nb::bytes(map.bytes().data(), map.bytes().size());
}

nb::dict describe_device(std::optional<int> device) {
  const DeviceInfo info = without_gil([&] { return device_info(device); });
  return record({{"ordinal", info.ordinal},
                 {"name", info.name},
                 {"target", Target::for_device(info.major, info.minor).name()},
                 {"multiprocessors", info.multiprocessors},
                 {"memory_bytes", info.memory_bytes}});
}

}  // namespace

void bind_launch(nb::module_& module) {
  const auto describe = [](const DeviceModule::Parameter& parameter) {
    return nb::make_tuple(parameter.type, parameter.bytes);
  };
  nb::class_<DeviceModule>(module, "DeviceModule")
      .def_static(
          "load",
          [](const std::string& ptx, std::optional<int> device) {
            return without_gil([&] { return DeviceModule(ptx, device); });
          },
          nb::arg(), nb::arg().none())
      .def("parameters",
           [describe](const DeviceModule& self, const std::string& entry) {
             return tuple_of(self.parameters(entry), describe);
           })
      .def("launch", launch, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg());
  module.def("tensor_map", tensor_map);
  module.def("device_info", describe_device, nb::arg().none());
}

}  // namespace warpsmith::python
