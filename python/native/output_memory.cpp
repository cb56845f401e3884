// The memory of large new outputs. The system clears fresh pages, which takes longer than most kernels do,
// and the C library hands large blocks straight back to it. So a few blocks that NumPy has freed are kept for
// the next call. They come through NumPy's own hook for allocators, so the arrays own their data as any do.
#include "python/native/output_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "python/native/numpy.h"

namespace warpsmith::python {
namespace {

constexpr std::size_t cache_line = 64, page = 4 << 10, huge_page = 2 << 20;
constexpr std::size_t most_kept_bytes = 256 << 20, most_kept_blocks = 24;

struct Block {
  /// Its data are null if memory has run out.
  static Block fresh(std::size_t size) {
    // Each block starts at another line of a page, or a call's columns would compete for one set of the
    // cache.
    static std::size_t shift = 0;
    shift = (shift + 5 * cache_line) % page;
    Block block{.capacity = size};
    void* start = nullptr;
    if (size < 2 * huge_page) {
      if (posix_memalign(&block.memory, page, shift + size) != 0) return {};
      start = block.memory;
    } else {
      // Huge pages are the cheapest to get. The last one is taken if at least half of it will be used.
      std::size_t space = block.mapped = size + 2 * huge_page;
      start = block.memory = mmap(nullptr, space, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (start == MAP_FAILED) return {};
      std::align(huge_page, shift + size, start, space);
      madvise(start, (size + huge_page / 2) / huge_page * huge_page, MADV_HUGEPAGE);
    }
    block.data = static_cast<std::byte*>(start) + shift;
    return block;
  }

  /// Lets the system take the pages whenever it is short of memory, until they are written again.
  void offer() const {
    if (mapped > 0) madvise(memory, mapped, MADV_FREE);
  }

  void release() const { mapped > 0 ? void(munmap(memory, mapped)) : std::free(memory); }

  void *memory = nullptr, *data = nullptr;
  std::size_t capacity = 0;
  std::size_t mapped = 0;  ///< Zero if the memory is the C library's.
};

/// NumPy calls an allocator with the GIL held, which guards this.
class Pool {
 public:
  void* take(std::size_t size) {
    const auto found = std::find_if(kept_.rbegin(), kept_.rend(), [&](const Block& block) {
      return size <= block.capacity && block.capacity - size <= size / 8;
    });
    Block block;
    if (found != kept_.rend()) {
      block = *found;
      kept_bytes_ -= block.capacity;
      kept_.erase(std::next(found).base());
    } else {
      // As much is dropped as is added, so the pool never holds more than was once in use.
      shrink_to(kept_bytes_ - std::min(size, kept_bytes_));
      block = Block::fresh(size);
    }
    if (block.data) in_use_[block.data] = block;
    return block.data;
  }

  void give_back(void* data) {
    const auto entry = in_use_.extract(data);
    if (!entry) return;
    const Block& block = entry.mapped();
    if (block.capacity > most_kept_bytes) return block.release();
    block.offer();
    kept_.push_back(block);
    kept_bytes_ += block.capacity;
    shrink_to(most_kept_bytes);
  }

  void* resize(void* data, std::size_t size) {
    void* moved = take(size);
    if (!moved || !data) return moved;
    std::memcpy(moved, data, std::min(size, in_use_.at(data).capacity));
    give_back(data);
    return moved;
  }

 private:
  void shrink_to(std::size_t bytes) {
    for (; kept_bytes_ > bytes || kept_.size() > most_kept_blocks; kept_.erase(kept_.begin())) {
      kept_bytes_ -= kept_.front().capacity;
      kept_.front().release();
    }
  }

  std::unordered_map<void*, Block> in_use_;
  std::vector<Block> kept_;  ///< Oldest first.
  std::size_t kept_bytes_ = 0;
};

/// Never destroyed, because arrays may outlive the module.
Pool& pool() {
  static Pool& only = *new Pool;
  return only;
}

void* take_zeros(void* /*context*/, std::size_t count, std::size_t size) {
  void* data = pool().take(count * size);
  return data ? std::memset(data, 0, count * size) : data;
}

NumPyAllocator from_pool = {
    .name = "warpsmith",
    .version = 1,
    .context = nullptr,
    .malloc = [](void*, std::size_t size) { return pool().take(size); },
    .calloc = take_zeros,
    .realloc = [](void*, void* data, std::size_t size) { return pool().resize(data, size); },
    .free = [](void*, void* data, std::size_t) { pool().give_back(data); },
};

/// Sets NumPy's allocator for the current context, and returns the one before.
nb::object set_handler(nb::handle handler) {
  constexpr int position = 304;  // Of PyDataMem_SetHandler.
  PyObject* before =
      reinterpret_cast<PyObject* (*)(PyObject*)>(NumPy::get().functions[position])(handler.ptr());
  if (!before) throw nb::python_error();
  return nb::steal(before);
}

}  // namespace

nb::object large_output(const std::vector<Py_ssize_t>& shape) {
  static const nb::handle capsule = PyCapsule_New(&from_pool, NumPyAllocator::capsule_name, nullptr);
  const nb::object usual = set_handler(capsule);
  try {
    nb::object array = NumPy::get().new_array(shape);
    set_handler(usual);
    return array;
  } catch (const nb::python_error&) {
    set_handler(usual);
    throw;
  }
}

}  // namespace warpsmith::python
