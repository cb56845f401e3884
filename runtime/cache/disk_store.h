// The files behind the cache. They only ever save time: whatever goes wrong with them (a damaged entry, a
// full disk, a read-only home) reads as a miss.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpsmith::runtime {

class DiskStore {
 public:
  /// An empty folder name turns the cache off.
  DiskStore(std::string folder, std::uint64_t max_bytes)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  /// In WARPSMITH_CACHE_DIR (empty for none), else in warpsmith/ below XDG_CACHE_HOME or ~/.cache, and of at
  /// most WARPSMITH_CACHE_MB megabytes, 256 by default.
  static DiskStore from_environment();

  /// The key must name everything that the value depends on, except the build of this library.
  std::optional<std::string> load(std::string_view kind, std::string_view key) const;
  /// May evict the entries that were used longest ago.
  void store(std::string_view kind, std::string_view key, std::string_view value) const;

 private:
  std::string folder_;
  std::uint64_t max_bytes_;
};

}  // namespace warpsmith::runtime
