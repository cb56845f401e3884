#include "emit/trace/paged_floats.h"

#include <sys/mman.h>

#include <bit>
#include <cmath>
#include <memory>

#include "base/fail.h"

namespace warpsmith::emit {

PagedFloats::PagedFloats(std::size_t size, Loader loader) : size_(size), loader_(std::move(loader)) {
  const std::size_t bytes = sizeof(Header) + size * sizeof(float);
  void* start =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) fail("there is no room for a table of {} bytes", bytes);
  // With huge pages, one tile would take the memory of all the rows that it spans.
  madvise(start, bytes, MADV_NOHUGEPAGE);
  values_ = reinterpret_cast<float*>(new (start) Header{this, fetch} + 1);
}

PagedFloats::~PagedFloats() {
  munmap(reinterpret_cast<Header*>(values_) - 1, sizeof(Header) + size_ * sizeof(float));
  delete failure_.load();
}

float PagedFloats::at(std::size_t index) const {
  const std::atomic_ref element(values_[index]);
  if (std::bit_cast<std::uint32_t>(element.load(std::memory_order_relaxed)) == 0) loader_(index, {values_});
  return element.load(std::memory_order_relaxed);
}

void PagedFloats::load_all() const {
  for (std::size_t index = 0; index < size_ && !complete_; ++index) at(index);
  complete_ = true;
}

void PagedFloats::check() const {
  if (const std::exception_ptr* failure = failure_.load()) std::rethrow_exception(*failure);
}

void PagedFloats::fetch(const float* first, const std::uint64_t* indices, float* values, int count) noexcept {
  const PagedFloats& self = *(reinterpret_cast<const Header*>(first) - 1)->owner;
  for (int i = 0; i < count; ++i) {
    values[i] = NAN;
    // After a failure, trying again for each of millions of points would look like a hang.
    if (self.failure_.load()) continue;
    try {
      values[i] = self.at(indices[i]);
    } catch (...) {
      const auto* failure = new std::exception_ptr(std::current_exception());
      const std::exception_ptr* none = nullptr;
      if (!self.failure_.compare_exchange_strong(none, failure)) delete failure;
    }
  }
}

}  // namespace warpsmith::emit
