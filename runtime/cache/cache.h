// The cache of everything that is slow to make: look-ups, fits, PTX and CPU code. A value is looked for in
// memory, then on disk, and only then made.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "runtime/cache/disk_store.h"
#include "runtime/cache/serialize.h"

namespace warpsmith::runtime {

/// The disk holds a `Stored`, from which a `Value` is constructed. Any thread may use a cache. Make it with
/// `new` and never destroy it, because another thread may be transforming while the process exits.
template <class Value, class Stored = Value>
class Cache {
 public:
  using Shared = std::shared_ptr<const Value>;

  /// Memory keeps the `capacity` values that were used last. `kind` is the extension of the files.
  Cache(const char* kind, std::size_t capacity) : kind_(kind), capacity_(capacity) {}

  /// The key names all that the value depends on, except the build of this library and what `is_current`
  /// checks. `make` runs without a lock, so that different values are made side by side.
  Shared get(const std::string& key, const std::function<Stored()>& make,
             const std::function<bool(const Value&)>& is_current = {}) {
    const auto usable = [&](const Shared& value) { return value && (!is_current || is_current(*value)); };
    if (Shared value = recall(key); usable(value)) return value;
    const DiskStore disk = DiskStore::from_environment();
    if (const std::optional<std::string> bytes = disk.load(kind_, key)) {
      if (Shared value = std::make_shared<const Value>(from_bytes<Stored>(*bytes)); usable(value)) {
        return remember(key, value);
      }
    }
    Stored made = make();
    disk.store(kind_, key, to_bytes(made));
    return remember(key, std::make_shared<const Value>(std::move(made)));
  }

 private:
  struct Entry {
    Shared value;
    std::uint64_t used = 0;
  };

  Shared recall(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    found->second.used = ++clock_;
    return found->second.value;
  }

  Shared remember(const std::string& key, Shared value) {
    const std::lock_guard lock(mutex_);
    entries_[key] = {value, ++clock_};
    if (entries_.size() > capacity_) {
      entries_.erase(
          std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.used; }));
    }
    return value;
  }

  const char* const kind_;
  const std::size_t capacity_;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::uint64_t clock_ = 0;
};

}  // namespace warpsmith::runtime
