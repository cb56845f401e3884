// An array of floats that is read from its source piece by piece, when a point first needs an element.
//
// The array starts as untouched zero pages, which cost no memory. An element whose bits are all zero has not
// been read yet, so a real zero is stored as -0. CPU code tests what it has gathered, and calls `fetch` when
// it finds such an element. Any threads may read the same piece at once: they store the same bits.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>

namespace warpsmith::emit {

class PagedFloats {
 public:
  /// Where a loader stores its elements.
  struct Sink {
    float* values;

    void put(std::size_t index, float value) const {
      std::atomic_ref(values[index]).store(value == 0 ? -0.0F : value, std::memory_order_relaxed);
    }
  };
  /// Stores the element at the index, and any others that come with it. It may throw.
  using Loader = std::function<void(std::size_t index, Sink sink)>;

  /// Gives `values` the elements at the indices. A pointer to this function lies just before the first
  /// element, where compiled code finds it.
  using Fetch = void (*)(const float* first, const std::uint64_t* indices, float* values, int count);

  PagedFloats(std::size_t size, Loader loader);
  PagedFloats(const PagedFloats&) = delete;
  PagedFloats& operator=(const PagedFloats&) = delete;
  ~PagedFloats();

  std::size_t size() const { return size_; }
  const float* data() const { return values_; }
  float at(std::size_t index) const;
  void load_all() const;
  /// Compiled code cannot throw, so an element that `fetch` cannot read is NaN, and this throws the cause.
  void check() const;

 private:
  struct Header {
    const PagedFloats* owner;
    Fetch fetch;
  };

  static void fetch(const float* first, const std::uint64_t* indices, float* values, int count) noexcept;

  std::size_t size_;
  Loader loader_;
  float* values_;
  mutable std::atomic<bool> complete_ = false;
  mutable std::atomic<const std::exception_ptr*> failure_ = nullptr;
};

}  // namespace warpsmith::emit
