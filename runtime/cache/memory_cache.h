// A bounded, thread-safe map of shared results that forgets the one used longest ago.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace warpsmith::runtime {

template <class Value>
class MemoryCache {
 public:
  using Shared = std::shared_ptr<const Value>;

  explicit MemoryCache(std::size_t capacity) : capacity_(capacity) {}

  /// `make` runs without the lock, so that different keys are made side by side.
  Shared find_or_make(const std::string& key, const std::function<Shared()>& make) {
    std::unique_lock lock(mutex_);
    auto found = entries_.find(key);
    if (found == entries_.end()) {
      lock.unlock();
      Shared made = make();
      lock.lock();
      if (entries_.size() >= capacity_) {
        entries_.erase(
            std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.used; }));
      }
      found = entries_.try_emplace(key, Entry{std::move(made)}).first;
    }
    found->second.used = ++clock_;
    return found->second.value;
  }

 private:
  struct Entry {
    Shared value;
    std::uint64_t used = 0;
  };

  const std::size_t capacity_;
  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::uint64_t clock_ = 0;
};

}  // namespace warpsmith::runtime
