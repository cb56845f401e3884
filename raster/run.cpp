#include "raster/run.h"

#include "base/parallel.h"
#include "emit/codegen/host_isa.h"
#include "emit/codegen/host_loader.h"
#include "runtime/cache/cache.h"
#include "runtime/cuda/borrow.h"
#include "runtime/cuda/tables.h"

namespace warpsmith::raster {

using namespace runtime::cuda;

void run_on_host(const Call& call, int threads) {
  static auto& cache = *new runtime::Cache<emit::HostFunction, std::string>("o", 128);
  const auto function = cache.get("raster\n" + emit::host_signature() + "\n" + call.structure.key(),
                                  [&] { return host_object(call.structure); });
  const Parameters parameters = call.parameters_with(
      [](const emit::Table& table) { return reinterpret_cast<std::uintptr_t>(table.bytes().data()); });
  // A task's rows are long enough for the prefetchers, and what they read stays in the cache at any rotation.
  constexpr std::int64_t task_width = 32 * tile_side, task_height = 32;
  const std::int64_t right = call.window.column + call.window.width,
                     bottom = call.window.row + call.window.height;
  const std::int64_t across = (right + task_width - 1) / task_width;
  const std::int64_t down = (call.window.height + task_height - 1) / task_height;
  parallel_for(across * down, threads, [&](std::size_t task) {
    const std::int64_t left = std::int64_t(task) % across * task_width;
    const std::int64_t top = call.window.row + std::int64_t(task) / across * task_height;
    for (std::int64_t row = top; row < std::min(top + task_height, bottom); ++row)
      (*function)(parameters.data(), row, left, std::min(left + task_width, right));
  });
}

struct DeviceRunner::Uploads {
  struct Upload {
    Upload(const Context& context, const emit::Table& table) : tables(context), address(tables.add(table)) {}

    DeviceTables tables;
    CUdeviceptr address;
  };

  Upload& to(const Context& context, const emit::Table& table) {
    const std::lock_guard lock(mutex);
    return by_context.try_emplace({&context, &table}, context, table).first->second;
  }

  std::mutex mutex;
  std::map<std::pair<const Context*, const emit::Table*>, Upload> by_context;
};

DeviceRunner::DeviceRunner() : uploads_(std::make_unique<Uploads>()) {}
DeviceRunner::~DeviceRunner() = default;

void DeviceRunner::enqueue(const Call& call, const Stream& stream, std::span<const Stream> producers) {
  constexpr int most_tile_rows = 65535;
  if (call.tiles.height > most_tile_rows)
    fail<Unsupported>("a window on a GPU may have up to {} rows", (most_tile_rows - 1) * tile_side);
  std::vector<NamedMemory> memory;
  memory.reserve(call.extents.size());
  for (const Extent& extent : call.extents) memory.push_back({extent.address, extent.bytes, extent.name});
  Context& context = borrow(memory, stream);
  const std::string key = "raster\n" + call.structure.key();
  CUfunction function = context.function(key, emit::lanes::kernel_name, [&] {
    static auto& cache = *new runtime::Cache<std::string>("ptx", 16);
    return *cache.get(context.target().name() + "\n" + key,
                      [&] { return device_code(call.structure, context.target()); });
  });
  std::vector<DeviceTables*> read;
  Parameters parameters = call.parameters_with([&](const emit::Table& table) {
    Uploads::Upload& upload = uploads_->to(context, table);
    read.push_back(&upload.tables);
    return upload.address;
  });
  std::array<void*, slot::count> arguments{};
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = &parameters[i];
  const DeviceShape shape = device_shape(call.structure);

  context.run_for(stream, [&] {
    const Producers others(context, producers, stream);
    CUstream queue = native(stream);
    others.acquire();
    WARPSMITH_CU(cuLaunchKernel, function, call.tiles.width, shape.blocks_per_tile(), call.tiles.height,
                 tile_side, shape.groups, 1, 0, queue, arguments.data(), nullptr);
    try {
      for (DeviceTables* tables : read) tables->keep_for(stream);
      others.hand_back();
    } catch (...) {
      drain_and_rethrow(context, {&queue, 1});
    }
  });
}

}  // namespace warpsmith::raster
