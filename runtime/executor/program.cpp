#include "runtime/executor/program.h"

#include "emit/entry/gpu_columns.h"
#include "runtime/cache/cache.h"

namespace warpsmith::runtime {

std::string Program::ptx(const Target& target, const emit::ColumnLayout& layout) const {
  static auto& cache = *new Cache<std::string>("ptx", 128);
  const std::string key = target.name() + "\n" + layout.key() + body_.structure();
  return *cache.get(key, [&] { return emit::device_code(body_, target, layout); });
}

const emit::HostCode& Program::host_code(const emit::ColumnLayout& layout) const {
  static auto& cache = *new Cache<emit::HostFunction, std::string>("o", 512);
  const std::scoped_lock lock(mutex_);
  if (const auto found = host_code_.find(layout); found != host_code_.end()) return found->second;
  const std::string key = emit::host_signature() + "\n" + layout.key() + body_.structure();
  auto function = cache.get(key, [&] { return emit::host_object(body_, layout); });
  return host_code_.try_emplace(layout, std::move(function), body_, layout).first->second;
}

}  // namespace warpsmith::runtime
