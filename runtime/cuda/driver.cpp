#include "runtime/cuda/driver.h"

#include <dlfcn.h>

#include <atomic>
#include <mutex>
#include <string_view>

#include "base/fail.h"

#define WARPSMITH_QUOTE(symbol) #symbol

namespace warpsmith {
namespace runtime::cuda {
namespace {

using Status = CudaAvailability::Status;

constexpr const char* library_name = "libcuda.so.1";
// The first with cuCtxGetId, without which a new context at an old address would inherit dead modules.
constexpr int oldest_driver = 12000;

// Never destroyed, because the destructors of a caller's statics may still free device memory.
std::atomic<const Driver*> started = nullptr;

std::string describe(const Driver& api, CUresult result, const char* call) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (!api.cuGetErrorName || !api.cuGetErrorString || api.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      api.cuGetErrorString(result, &meaning) != CUDA_SUCCESS) {
    return fmt::format("{} failed with CUDA error {}", call, static_cast<int>(result));
  }
  return fmt::format("{} failed with {} ({})", call, name, meaning);
}

/// Returns the first function that the library lacks, or null.
const char* bind(void* library, Driver& api) {
  const char* missing = nullptr;
  const auto find = [&](const char* symbol) {
    void* address = dlsym(library, symbol);
    // Drivers before 12.8 have only the first version, which takes the same arguments.
    if (!address && std::string_view(symbol) == "cuEventElapsedTime_v2") {
      address = dlsym(library, "cuEventElapsedTime");
    }
    if (!address && !missing) missing = symbol;
    return address;
  };
#define WARPSMITH_BIND(function) \
  api.function = reinterpret_cast<decltype(api.function)>(find(WARPSMITH_QUOTE(function)));
  WARPSMITH_DRIVER_FUNCTIONS(WARPSMITH_BIND)
  const char* const required = missing;
  WARPSMITH_NEWER_DRIVER_FUNCTIONS(WARPSMITH_BIND)
#undef WARPSMITH_BIND
  return required;
}

std::string path_of(const Driver& api) {
  Dl_info found{};
  return dladdr(reinterpret_cast<void*>(api.cuInit), &found) != 0 ? found.dli_fname : library_name;
}

void require(const Driver& api, CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) throw DeviceError(describe(api, result, call), result);
}

Device query_device(const Driver& api, int ordinal) {
  Device device;
  require(api, api.cuDeviceGet(&device.handle, ordinal), "cuDeviceGet");
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    require(api, api.cuDeviceGetAttribute(&value, which, device.handle), "cuDeviceGetAttribute");
    return value;
  };
  std::array<char, 256> name{};
  require(api, api.cuDeviceGetName(name.data(), name.size() - 1, device.handle), "cuDeviceGetName");
  DeviceInfo& info = device.info;
  info = {.ordinal = ordinal,
          .name = name.data(),
          .major = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
          .minor = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          .fp32_to_fp64_ratio = attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)};
  require(api, api.cuDeviceTotalMem(&info.memory_bytes, device.handle), "cuDeviceTotalMem");
  device.processor = {Processor::Kind::cuda, 10 * info.major + info.minor, info.fp32_to_fp64_ratio,
                      info.name};
  return device;
}

/// One attempt to load and start the driver.
class Startup {
 public:
  Startup() {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    try {
      if (!started && open() && start()) started = new Driver(std::move(api_));
    } catch (const DeviceError& error) {
      result = error.result();
      give_up(Status::driver_unavailable, fmt::format("the CUDA driver does not start: {}", error.what()));
    }
    if (const Driver* api = started) {
      const int count = static_cast<int>(api->devices.size());
      report = {Status::available,
                fmt::format("{} CUDA device{}, driver for CUDA {}", count, count == 1 ? "" : "s",
                            version_text(api->version)),
                count, api->version};
    }
  }

  CudaAvailability report;
  int result = 0;

 private:
  bool give_up(Status status, std::string diagnostic) {
    report.status = status;
    report.diagnostic = std::move(diagnostic);
    return false;
  }

  bool open() {
    if (!WARPSMITH_CUDA) {
      return give_up(Status::not_built, "CUDA is not available: Warpsmith was built with WARPSMITH_CUDA=OFF");
    }
    void* library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
      const std::string reason = dlerror();
      // The loader names a library that it found by its path, and a missing dependency by that one's name.
      if (reason.starts_with(library_name)) {
        return give_up(Status::driver_unavailable,
                       fmt::format("no CUDA driver was found; install NVIDIA's GPU driver ({})", reason));
      }
      return give_up(Status::load_error, fmt::format("the CUDA driver cannot be loaded: {}", reason));
    }
    const char* missing = bind(library, api_);
    if (api_.cuDriverGetVersion) {
      const CUresult asked = api_.cuDriverGetVersion(&api_.version);
      if (asked == CUDA_ERROR_STUB_LIBRARY) return found_stub();
      require(api_, asked, "cuDriverGetVersion");
      report.driver_version = api_.version;
      if (api_.version < oldest_driver) {
        return give_up(
            Status::driver_unavailable,
            fmt::format("the CUDA driver is too old: it provides CUDA {}, and {} or later is needed",
                        version_text(api_.version), version_text(oldest_driver)));
      }
    }
    if (!missing) return true;
    return give_up(Status::load_error,
                   fmt::format("the CUDA driver {} lacks the function {}", path_of(api_), missing));
  }

  bool start() {
    const CUresult initialized = api_.cuInit(0);
    if (initialized == CUDA_ERROR_STUB_LIBRARY) return found_stub();
    int count = 0;
    if (initialized == CUDA_ERROR_NO_DEVICE) {
      result = initialized;
    } else {
      require(api_, initialized, "cuInit");
      require(api_, api_.cuDeviceGetCount(&count), "cuDeviceGetCount");
    }
    report.device_count = count;
    if (count == 0) {
      return give_up(Status::no_device, "the CUDA driver sees no device; CUDA_VISIBLE_DEVICES may hide it");
    }
    for (int ordinal = 0; ordinal < count; ++ordinal) api_.devices.push_back(query_device(api_, ordinal));
    return true;
  }

  bool found_stub() {
    result = CUDA_ERROR_STUB_LIBRARY;
    return give_up(
        Status::driver_unavailable,
        fmt::format("{} is the CUDA toolkit's stub, which is only for linking; take its folder off "
                    "the library path and install NVIDIA's GPU driver",
                    path_of(api_)));
  }

  Driver api_;
};

}  // namespace

const Driver& driver() {
  if (const Driver* api = started) return *api;
  const Startup startup;
  if (!startup.report) throw DeviceError(startup.report.diagnostic, startup.result);
  return *started;
}

bool driver_running() {
  if (started) return true;
  void* library = WARPSMITH_CUDA ? dlopen(library_name, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD) : nullptr;
  if (!library) return false;
  const auto count_devices =
      reinterpret_cast<decltype(&cuDeviceGetCount)>(dlsym(library, "cuDeviceGetCount"));
  int count = 0;
  const bool running = count_devices && count_devices(&count) == CUDA_SUCCESS && count > 0;
  dlclose(library);
  return running;
}

const Device& device_at(int ordinal) {
  const std::vector<Device>& devices = driver().devices;
  if (ordinal < 0 || static_cast<std::size_t>(ordinal) >= devices.size()) {
    fail("there is no CUDA device {}: the devices are numbered 0 to {}", ordinal, devices.size() - 1);
  }
  return devices[ordinal];
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

std::string describe_failure(CUresult result, const char* call) { return describe(driver(), result, call); }

}  // namespace runtime::cuda

CudaAvailability cuda_availability() { return runtime::cuda::Startup().report; }

const char* to_string(CudaAvailability::Status status) noexcept {
  constexpr std::array names{"available", "not_built", "load_error", "driver_unavailable", "no_device"};
  const auto index = static_cast<std::size_t>(status);
  return index < names.size() ? names[index] : "unknown";
}

}  // namespace warpsmith
