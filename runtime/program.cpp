#include "runtime/program.h"

#include "runtime/cache/disk_cache.h"
#include "runtime/cache/memory_cache.h"
#include "warpsmith/target.h"

namespace warpsmith::runtime {

// The caches are never destroyed, because another thread may be transforming while the process exits.

std::string Program::ptx(const Target& target) const {
  static auto& cache = *new MemoryCache<std::string>(128);
  const std::string key = target.name() + "\n" + kernel_.structure();
  return *cache.find_or_make(key, [&] {
    return std::make_shared<const std::string>(DiskCache::from_environment().load_or_make(
        "ptx", key, [&] { return emit::device_code(kernel_, target); }));
  });
}

const emit::HostCode& Program::host_code() const {
  static auto& cache = *new MemoryCache<emit::HostCode>(512);
  const std::scoped_lock lock(mutex_);
  if (!host_code_) {
    const std::string key = emit::host_signature() + "\n" + kernel_.structure();
    host_code_ = cache.find_or_make(key, [&] {
      return std::make_shared<const emit::HostCode>(
          DiskCache::from_environment().load_or_make("o", key, [&] { return emit::host_object(kernel_); }));
    });
  }
  return *host_code_;
}

}  // namespace warpsmith::runtime
