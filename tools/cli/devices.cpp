// `warpsmith devices`: whether CUDA can be used, and on which GPUs.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tools/cli/command.h"
#include "tools/cli/json_output.h"
#include "warpsmith/device.h"

namespace warpsmith::cli {
namespace {

std::vector<DeviceInfo> usable_devices(const CudaAvailability& cuda) {
  std::vector<DeviceInfo> devices;
  for (int i = 0; cuda && i < *cuda.device_count; ++i) devices.push_back(device_info(i));
  return devices;
}

void print_text(const CudaAvailability& cuda) {
  fmt::print("{}: {}\n", to_string(cuda.status), cuda.diagnostic);
  for (const DeviceInfo& device : usable_devices(cuda)) {
    fmt::print("{}: {}, sm_{}{}, {} multiprocessors, {} MiB, fp32:fp64 {}:1\n", device.ordinal, device.name,
               device.major, device.minor, device.multiprocessors, device.memory_bytes >> 20,
               device.fp32_to_fp64_ratio);
  }
}

void print_report(const CudaAvailability& cuda) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::optional<int>& value) { return value ? Json(*value) : Json(); };
  Json devices = Json::array();
  for (const DeviceInfo& device : usable_devices(cuda)) {
    devices.push_back({{"ordinal", device.ordinal},
                       {"name", device.name},
                       {"target", fmt::format("sm_{}{}", device.major, device.minor)},
                       {"multiprocessors", device.multiprocessors},
                       {"memory_bytes", device.memory_bytes},
                       {"fp32_to_fp64_ratio", device.fp32_to_fp64_ratio}});
  }
  const Json report{{"status", to_string(cuda.status)},
                    {"diagnostic", cuda.diagnostic},
                    {"device_count", or_null(cuda.device_count)},
                    {"driver_version", or_null(cuda.driver_version)},
                    {"devices", devices}};
  print_json(report);
}

}  // namespace

void add_devices(Command root) {
  const auto json = std::make_shared<bool>(false);
  Command command = root.subcommand("devices", "Say whether CUDA is available, and list the GPUs");
  command.flag("--json", *json, "Print JSON");
  command.action([json] {
    (*json ? print_report : print_text)(cuda_availability());
    return Status::success;
  });
}

}  // namespace warpsmith::cli
