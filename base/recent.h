// The values that were used last, in memory.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace warpsmith {

/// Any thread may use it. Make it with `new` and never destroy it, because another thread may be transforming
/// while the process exits.
template <class Value>
class Recent {
 public:
  using Shared = std::shared_ptr<Value>;

  explicit Recent(std::size_t capacity) : capacity_(capacity) {}

  /// Null if there is none.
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

}  // namespace warpsmith
