// The cache of everything that is slow to make: look-ups, fits, PTX and CPU code. A value is looked for in
// memory, then on disk, and only then made.
#pragma once

#include <functional>

#include "base/clock.h"
#include "base/recent.h"
#include "runtime/cache/disk_store.h"
#include "runtime/cache/serialize.h"

namespace warpsmith::runtime {

/// A new file can cost a millisecond, and may never be read.
inline constexpr double storing_seconds = 2e-3;

/// The disk holds a `Stored`, from which a `Value` is constructed. Any thread may use a cache. Make it with
/// `new` and never destroy it, because another thread may be transforming while the process exits.
template <class Value, class Stored = Value>
class Cache {
 public:
  using Shared = std::shared_ptr<const Value>;
  using IsCurrent = std::function<bool(const Value&)>;

  /// Memory keeps the `capacity` values that were used last. `kind` is the extension of the files. A
  /// value that is made in less than `least_seconds` is not worth the time that a file takes to write.
  Cache(const char* kind, std::size_t capacity, double least_seconds = 0)
      : kind_(kind), least_seconds_(least_seconds), memory_(capacity) {}

  /// The key names all that the value depends on, except the build of this library and what `is_current`
  /// checks. `make` runs without a lock, so that different values are made side by side.
  Shared get(const std::string& key, const std::function<Stored()>& make, const IsCurrent& is_current = {}) {
    if (Shared value = find(key, is_current)) return value;
    Stored made;
    if (seconds_of([&] { made = make(); }) >= least_seconds_)
      DiskStore::from_environment().store(kind_, key, to_bytes(made));
    return memory_.remember(key, std::make_shared<const Value>(std::move(made)));
  }

  /// Null if the value would have to be made.
  Shared find(const std::string& key, const IsCurrent& is_current = {}) {
    const auto usable = [&](const Shared& value) { return value && (!is_current || is_current(*value)); };
    if (Shared value = memory_.recall(key); usable(value)) return value;
    const std::optional<std::string> bytes = DiskStore::from_environment().load(kind_, key);
    const Shared value = bytes ? std::make_shared<const Value>(from_bytes<Stored>(*bytes)) : nullptr;
    return usable(value) ? memory_.remember(key, value) : nullptr;
  }

 private:
  const char* const kind_;
  const double least_seconds_;
  Recent<const Value> memory_;
};

}  // namespace warpsmith::runtime
