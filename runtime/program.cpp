#include "runtime/program.h"

#include "runtime/cache/cache.h"
#include "warpsmith/target.h"

namespace warpsmith::runtime {

std::string Program::ptx(const Target& target) const {
  static auto& cache = *new Cache<std::string>("ptx", 128);
  const std::string key = target.name() + "\n" + kernel_.structure();
  return *cache.get(key, [&] { return emit::device_code(kernel_, target); });
}

const emit::HostCode& Program::host_code() const {
  static auto& cache = *new Cache<emit::HostCode, std::string>("o", 512);
  const std::scoped_lock lock(mutex_);
  if (!host_code_) {
    const std::string key = emit::host_signature() + "\n" + kernel_.structure();
    host_code_ = cache.get(key, [&] { return emit::host_object(kernel_); });
  }
  return *host_code_;
}

}  // namespace warpsmith::runtime
