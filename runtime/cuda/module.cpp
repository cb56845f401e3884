// Loading and launching a user's own PTX.
#include <climits>
#include <cstdlib>

#include "base/fail.h"
#include "runtime/cuda/resources.h"
#include "warpsmith/ptx.h"

namespace warpsmith {

using namespace runtime::cuda;

namespace {

/// More dynamic shared memory than this must be asked for before the launch.
constexpr std::size_t default_shared_limit = 48 * 1024;

/// The bytes of a parameter that the driver has accepted; 0 for an opaque type. The driver reads as much as
/// the entry declares, so a caller's slip would otherwise crash the process.
std::size_t size_of(const ptx::Node& parameter) {
  const auto number = [](const std::string& text) { return std::strtoull(text.c_str(), nullptr, 0); };
  std::size_t bytes = 0;
  for (const ptx::Node part : parameter.children()) {
    if (!part.is(ptx::Kind::keyword) || bytes != 0) continue;
    // Of the keywords, only a type such as .b32 has digits after its first letter.
    bytes = number(std::string(part.text().substr(2))) / 8;
  }
  ptx::for_each(parameter, ptx::Kind::extent, [&](ptx::Node extent) {
    const ptx::Node length = extent.child(ptx::Kind::number);
    bytes *= number(std::string(length.text()));
  });
  return bytes;
}

}  // namespace

struct DeviceModule::Loaded {
  struct Entry {
    std::vector<std::size_t> parameter_sizes;
    CUfunction function = nullptr;
    std::size_t shared_limit = default_shared_limit;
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
    std::vector<std::size_t> sizes;
    for (const ptx::Node parameter : function.child(ptx::Kind::parameters).children()) {
      sizes.push_back(size_of(parameter));
    }
    loaded_->entries[std::string(function.name())].parameter_sizes = sizes;
  }
}

void DeviceModule::launch_bytes(const std::string& entry, const Launch& shape,
                                std::span<const std::span<const std::byte>> arguments) const {
  Loaded::Entry& kernel = loaded_->entry(entry);
  if (arguments.size() != kernel.parameter_sizes.size()) {
    fail("'{}' takes {} arguments, not {}", entry, kernel.parameter_sizes.size(), arguments.size());
  }
  std::vector<void*> pointers;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t declared = kernel.parameter_sizes[i];
    if (declared != 0 && declared != arguments[i].size()) {
      fail("argument {} of '{}' has {} bytes, but its parameter has {}", i + 1, entry, arguments[i].size(),
           declared);
    }
    pointers.push_back(const_cast<std::byte*>(arguments[i].data()));
  }
  if (shape.shared_bytes > INT_MAX) fail("no device has {} bytes of shared memory", shape.shared_bytes);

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
    WARPSMITH_CU(cuLaunchKernel, kernel.function, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x,
                 shape.block.y, shape.block.z, shape.shared_bytes, native(shape.stream), pointers.data(),
                 nullptr);
  });
}

}  // namespace warpsmith
