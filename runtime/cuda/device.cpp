// The streams, views and buffers of warpsmith/device.h.
#include <limits>

#include "base/fail.h"
#include "runtime/cuda/borrow.h"
#include "runtime/cuda/resources.h"

namespace warpsmith {

using namespace runtime::cuda;

namespace {

std::size_t length_of(const DeviceLayout& layout) {
  if (layout.shape.size() != 1) {
    fail("a device array must have one dimension, not {}", layout.shape.size());
  }
  if (layout.shape[0] < 0) fail("a device array cannot have the negative length {}", layout.shape[0]);
  return layout.shape[0];
}

void require_inside(std::size_t offset, std::size_t bytes, std::size_t size) {
  if (offset > size || bytes > size - offset) {
    fail("{} bytes at offset {} do not fit a device buffer of {} bytes", bytes, offset, size);
  }
}

template <class Copy>
void copy_now(const Context& context, const Stream& stream, const Copy& copy) {
  context.require_alive();
  context.require_own(stream);
  run_and_wait(context, native(stream), copy);
}

}  // namespace

DeviceInfo device_info(std::optional<int> device) { return select_device(device).info; }

void Stream::synchronize(std::optional<int> device) const {
  Context::of_stream(*this, device).run_for(*this, [&] { WARPSMITH_CU(cuStreamSynchronize, native(*this)); });
}

const char* to_string(ElementType type) noexcept {
  constexpr std::array names{"int8",   "int16",  "int32",  "int64",  "uint8",
                             "uint16", "uint32", "uint64", "float64"};
  const auto index = static_cast<std::size_t>(type);
  return index < names.size() ? names[index] : "unknown";
}

DeviceView::DeviceView(std::uintptr_t address, std::size_t size, ElementType type, bool read_only,
                       std::shared_ptr<const void> owner)
    : address_(size == 0 ? 0 : address),
      size_(size),
      type_(type),
      read_only_(read_only),
      owner_(std::move(owner)) {
  if (type > ElementType::f64) fail("a device array has the unknown element type {}", static_cast<int>(type));
  if (size == 0) return;
  const std::size_t element = element_size(type);
  if (address == 0) fail("a device array of {} elements has a null address", size);
  if (address % element != 0) {
    fail("a device array of {} is misaligned: address {:#x} is not a multiple of {}", to_string(type),
         address, element);
  }
  constexpr std::size_t most_bytes = std::numeric_limits<std::int64_t>::max();
  if (size > most_bytes / element || address + size * element < address) {
    fail("a device array of {} {} elements at {:#x} exceeds the address space", size, to_string(type),
         address);
  }
}

DeviceView::DeviceView(const DeviceLayout& layout, std::shared_ptr<const void> owner)
    : DeviceView(layout.address, length_of(layout), layout.type, layout.read_only, std::move(owner)) {
  if (layout.byte_strides.size() > 1) {
    fail("a device array of one dimension cannot have {} strides", layout.byte_strides.size());
  }
  const auto element = static_cast<std::int64_t>(element_size(type_));
  if (size_ > 1 && !layout.byte_strides.empty() && layout.byte_strides[0] != element) {
    fail("a device array must be contiguous: its stride is {} bytes, not {}", layout.byte_strides[0],
         element);
  }
  if (layout.id == std::numeric_limits<std::uint64_t>::max()) fail("the ID 2^64 - 1 is reserved");
  id_ = layout.id;
  if (!layout.stream) return;
  if (*layout.stream == 0) {
    fail("a device array's stream 0 is ambiguous: give 1 for the legacy or 2 for the per-thread stream");
  }
  if (static_cast<std::intptr_t>(*layout.stream) < 0) fail("a device array's stream cannot be negative");
  producer_ = Stream(*layout.stream);
}

DeviceView DeviceView::subview(std::size_t first, std::size_t size) const {
  if (first > size_ || size > size_ - first) {
    fail("{} elements from element {} on do not fit a view of {}", size, first, size_);
  }
  DeviceView part(address_ + first * element_size(type_), size, type_, read_only_, owner_);
  part.producer_ = producer_;
  part.id_ = id_;
  return part;
}

int DeviceView::verify() const {
  const NamedMemory named = named_memory(*this, "the array");
  return borrow({&named, 1}, producer_.value_or(Stream())).device().info.ordinal;
}

struct DeviceBuffer::Storage {
  const Context& context;
  DeviceMemory memory;
  std::size_t bytes;
};

DeviceBuffer::DeviceBuffer(std::size_t bytes, std::optional<int> device) {
  const Context& context = Context::select(device);
  storage_ = std::make_shared<Storage>(Storage{context, allocate_device(context, bytes), bytes});
}

std::uintptr_t DeviceBuffer::address() const noexcept { return storage_ ? storage_->memory.get() : 0; }

std::size_t DeviceBuffer::size_bytes() const noexcept { return storage_ ? storage_->bytes : 0; }

void DeviceBuffer::write(std::span<const std::byte> bytes, std::size_t offset, const Stream& stream) {
  require_inside(offset, bytes.size(), size_bytes());
  if (bytes.empty()) return;
  copy_now(storage_->context, stream, [&] {
    WARPSMITH_CU(cuMemcpyHtoDAsync, address() + offset, bytes.data(), bytes.size(), native(stream));
  });
}

void DeviceBuffer::read(std::span<std::byte> bytes, std::size_t offset, const Stream& stream) const {
  require_inside(offset, bytes.size(), size_bytes());
  if (bytes.empty()) return;
  copy_now(storage_->context, stream, [&] {
    WARPSMITH_CU(cuMemcpyDtoHAsync, bytes.data(), address() + offset, bytes.size(), native(stream));
  });
}

struct PinnedBuffer::Storage {
  PinnedMemory memory;
  std::size_t bytes;
};

PinnedBuffer::PinnedBuffer(std::size_t bytes, std::optional<int> device) {
  const Context& context = Context::select(device);
  storage_ = std::make_shared<Storage>(Storage{allocate_pinned(context, bytes), bytes});
}

std::span<std::byte> PinnedBuffer::bytes() const noexcept {
  if (!storage_) return {};
  return {static_cast<std::byte*>(storage_->memory.get()), storage_->bytes};
}

}  // namespace warpsmith
