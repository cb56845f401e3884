#include "geometry/buffers.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "base/fail.h"

namespace warpsmith::geometry {
namespace {

constexpr std::size_t line = 64, page = 4096, huge_page = 2 << 20;

template <class Offset>
std::shared_ptr<const void> rebased(const ArrowValues& values, const Offsets& offsets) {
  if (values.length > 0 && offsets[0] == 0) return {values.buffers[1], elements<Offset>(values, 1)};
  const auto buffer = allocate((values.length + 1) * sizeof(Offset));
  auto* moved = reinterpret_cast<Offset*>(buffer.get());
  for (std::int64_t row = 0; row <= values.length; ++row) {
    moved[row] = static_cast<Offset>(static_cast<std::uint64_t>(offsets[row]) - offsets[0]);
  }
  return buffer;
}

}  // namespace

void prefer_huge_pages(void* memory, std::size_t bytes) {
  if (bytes >= 2 * huge_page && std::align(page, page, memory, bytes)) madvise(memory, bytes, MADV_HUGEPAGE);
}

std::shared_ptr<std::byte> allocate(std::size_t bytes) {
  // The C library maps such a size afresh each time, so it may as well be whole huge pages.
  const std::size_t unit = bytes >= 16 * huge_page ? huge_page : line;
  // Its aligned_alloc does not reuse a freed block of the same size, as malloc does.
  std::size_t room = bytes + 2 * unit;
  const std::shared_ptr<void> block(std::malloc(room), std::free);
  void* memory = block.get();
  if (!memory) throw std::bad_alloc();
  std::align(unit, bytes, memory, room);
  prefer_huge_pages(memory, room);
  return {block, static_cast<std::byte*>(memory)};
}

void check_shape(const ArrowValues& values, std::size_t buffers, std::size_t children) {
  if (values.buffers.size() < buffers || values.children.size() != children) {
    fail("an Arrow array has {} buffers and {} children, but its type has {} and {}", values.buffers.size(),
         values.children.size(), buffers, children);
  }
  if (buffers > 1 && values.length > 0 && !values.buffers[1]) fail("an Arrow array lacks its second buffer");
}

Offsets::Offsets(const ArrowValues& values, bool wide) {
  // An empty array need not have a buffer for its one offset.
  static constexpr std::int64_t zero = 0;
  if (values.length == 0) {
    wide_ = &zero;
  } else if (wide) {
    wide_ = elements<std::int64_t>(values, 1);
  } else {
    narrow_ = elements<std::int32_t>(values, 1);
  }
}

ArrowValues slice(const ArrowValues& values, std::int64_t first, std::int64_t count) {
  if (first < 0 || count < 0 || count > values.length - first) {
    fail("an Arrow array refers to {} elements from position {} of a child that has {}", count, first,
         values.length);
  }
  constexpr std::int64_t not_counted = -1;
  ArrowValues part = values;
  part.offset += first;
  part.length = count;
  if (count != values.length && values.null_count != 0) part.null_count = not_counted;
  return part;
}

ArrowValues with_validity_of(const ArrowValues& values) {
  ArrowValues result{.length = values.length, .buffers = {nullptr}};
  if (values.null_count == 0 || values.length == 0 || !values.buffers[0]) return result;
  const auto* bits = static_cast<const std::uint8_t*>(values.buffers[0].get()) + values.offset / 8;
  const std::int64_t shift = values.offset % 8, bytes = (values.length + 7) / 8;
  result.null_count = values.null_count;
  result.buffers[0] = {values.buffers[0], bits};
  if (shift == 0) return result;
  const auto buffer = allocate(bytes);
  for (std::int64_t i = 0; i < bytes; ++i) {
    const unsigned next = 8 * (i + 1) < shift + values.length ? bits[i + 1] : 0;
    buffer.get()[i] = static_cast<std::byte>((bits[i] | next << 8) >> shift);
  }
  result.buffers[0] = buffer;
  return result;
}

std::shared_ptr<const void> offsets_from_zero(const ArrowValues& values, bool wide) {
  const Offsets offsets(values, wide);
  return wide ? rebased<std::int64_t>(values, offsets) : rebased<std::int32_t>(values, offsets);
}

ArrowValues flattened(const ArrowValues& values, std::int64_t width) {
  ArrowValues result = with_validity_of(values);
  for (const ArrowValues& child : values.children) {
    result.children.push_back(slice(child, values.offset * width, values.length * width));
  }
  return result;
}

const std::string* find_metadata(const ArrowField& field, std::string_view key) {
  const auto found = std::ranges::find(field.metadata, key, &std::pair<std::string, std::string>::first);
  return found == field.metadata.end() ? nullptr : &found->second;
}

void set_metadata(ArrowField& field, std::string_view key, std::string value) {
  const auto found = std::ranges::find(field.metadata, key, &std::pair<std::string, std::string>::first);
  (found == field.metadata.end() ? field.metadata.emplace_back(key, "") : *found).second = std::move(value);
}

std::optional<std::size_t> find_child(const ArrowField& field, std::string_view name) {
  const auto found = std::ranges::find(field.children, name, &ArrowField::name);
  if (found == field.children.end()) return {};
  return found - field.children.begin();
}

}  // namespace warpsmith::geometry
