// Loading and launching a user's own PTX.
#include <climits>
#include <cstdlib>

#include "base/fail.h"
#include "runtime/cuda/resources.h"
#include "warpsmith/ptx.h"

namespace warpsmith {

using namespace runtime::cuda;

namespace {

/// Of a parameter that the driver has accepted. The driver reads as much as the entry declares, so a caller's
/// slip would otherwise crash the process.
DeviceModule::Parameter describe(const ptx::Node& parameter) {
  const auto number = [](const std::string& text) { return std::strtoull(text.c_str(), nullptr, 0); };
  std::string type;
  std::size_t bytes = 0;
  for (const ptx::Node part : parameter.children()) {
    if (!part.is(ptx::Kind::keyword) || bytes != 0) continue;
    // Of the keywords, only a type such as .b32 has digits after its first letter.
    type = part.text().substr(1);
    bytes = number(type.substr(1)) / 8;
  }
  ptx::for_each(parameter, ptx::Kind::extent, [&](ptx::Node extent) {
    const ptx::Node length = extent.child(ptx::Kind::number);
    bytes *= number(std::string(length.text()));
  });
  return {type, bytes};
}

std::vector<CUlaunchAttribute> attributes_of(const Launch& shape) {
  std::vector<CUlaunchAttribute> attributes;
  const auto add = [&](CUlaunchAttributeID id) -> CUlaunchAttributeValue& {
    return attributes.emplace_back(CUlaunchAttribute{.id = id}).value;
  };
  if (shape.cluster) {
    const auto [x, y, z] = *shape.cluster;
    if (x == 0 || y == 0 || z == 0 || shape.grid.x % x != 0 || shape.grid.y % y != 0 ||
        shape.grid.z % z != 0) {
      fail("a grid of {} x {} x {} blocks is no whole number of clusters of {} x {} x {}", shape.grid.x,
           shape.grid.y, shape.grid.z, x, y, z);
    }
    add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {x, y, z};
  }
  if (shape.cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
  if (shape.overlap_previous)
    add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
  return attributes;
}

}  // namespace

struct DeviceModule::Loaded {
  struct Entry {
    std::vector<Parameter> parameters;
    CUfunction function = nullptr;
    /// Dynamic shared memory must be asked for once it and the static together pass 48 KiB.
    std::size_t shared_limit = 0;
  };

  const Context* context = nullptr;
  Owned<CUmodule> module;
  std::mutex mutex;
  std::map<std::string, Entry> entries;

  Entry& entry(const std::string& name) {
    const auto found = entries.find(name);
    if (found != entries.end()) return found->second;
    std::string known;
    for (const auto& [other, ignored] : entries) known += " " + other;
    fail("the module has no entry '{}'; it has:{}", name, known.empty() ? " none" : known);
  }
};

DeviceModule::DeviceModule(const std::string& ptx, std::optional<int> device)
    : loaded_(std::make_shared<Loaded>()) {
  const Context& context = Context::select(device);
  loaded_->context = &context;
  context.run([&] { loaded_->module = {context, load_module(ptx), driver().cuModuleUnload}; });

  const ptx::Module tree = ptx::parse(ptx);
  for (const ptx::Node function : tree.root().children()) {
    if (!function.has_keyword(".entry")) continue;
    Loaded::Entry& entry = loaded_->entries[std::string(function.name())];
    entry.parameters.clear();
    for (const ptx::Node parameter : function.child(ptx::Kind::parameters).children()) {
      entry.parameters.push_back(describe(parameter));
    }
  }
}

const std::vector<DeviceModule::Parameter>& DeviceModule::parameters(const std::string& entry) const {
  return loaded_->entry(entry).parameters;
}

void DeviceModule::launch_bytes(const std::string& entry, const Launch& shape,
                                std::span<const std::span<const std::byte>> arguments) const {
  Loaded::Entry& kernel = loaded_->entry(entry);
  if (arguments.size() != kernel.parameters.size()) {
    fail("'{}' takes {} arguments, not {}", entry, kernel.parameters.size(), arguments.size());
  }
  std::vector<void*> pointers;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t declared = kernel.parameters[i].bytes;
    if (declared != 0 && declared != arguments[i].size()) {
      fail("argument {} of '{}' has {} bytes, but its parameter has {}", i + 1, entry, arguments[i].size(),
           declared);
    }
    pointers.push_back(const_cast<std::byte*>(arguments[i].data()));
  }
  if (shape.shared_bytes > INT_MAX) fail("no device has {} bytes of shared memory", shape.shared_bytes);
  std::vector<CUlaunchAttribute> attributes = attributes_of(shape);
  const CUlaunchConfig config{shape.grid.x,
                              shape.grid.y,
                              shape.grid.z,
                              shape.block.x,
                              shape.block.y,
                              shape.block.z,
                              unsigned(shape.shared_bytes),
                              native(shape.stream),
                              attributes.data(),
                              unsigned(attributes.size())};

  const Context& context = *loaded_->context;
  context.require_alive();
  context.require_own(shape.stream);
  context.run_for(shape.stream, [&] {
    std::unique_lock lock(loaded_->mutex);
    if (!kernel.function) {
      WARPSMITH_CU(cuModuleGetFunction, &kernel.function, loaded_->module.get(), entry.c_str());
    }
    if (shape.shared_bytes > kernel.shared_limit) {
      WARPSMITH_CU(cuFuncSetAttribute, kernel.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   static_cast<int>(shape.shared_bytes));
      kernel.shared_limit = shape.shared_bytes;
    }
    lock.unlock();
    WARPSMITH_CU(cuLaunchKernelEx, &config, kernel.function, pointers.data(), nullptr);
  });
}

}  // namespace warpsmith
