// Reading Arrow's buffers, and making those of a result. A result starts at offset 0, so that a slice of a
// long array costs no more than its own rows.
#pragma once

#include <string_view>

#include "warpsmith/arrow.h"

namespace warpsmith::geometry {

/// For memory that is yet to be touched: faults on its ordinary pages would take longer than the transform.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Uninitialized host memory, aligned as Arrow recommends.
std::shared_ptr<std::byte> allocate(std::size_t bytes);

/// Throws InvalidInput unless the array has the buffers and the children that its type calls for.
void check_shape(const ArrowValues& values, std::size_t buffers, std::size_t children);

/// The array's first element in one of its buffers.
template <class Element>
const Element* elements(const ArrowValues& values, std::size_t buffer) {
  return static_cast<const Element*>(values.buffers[buffer].get()) + values.offset;
}

/// For a type whose first buffer is a validity bitmap.
class Validity {
 public:
  explicit Validity(const ArrowValues& values)
      : bits_(values.null_count == 0 ? nullptr : static_cast<const std::uint8_t*>(values.buffers[0].get())),
        offset_(values.offset) {}

  bool operator[](std::size_t row) const {
    return !bits_ || (bits_[(offset_ + row) / 8] >> (offset_ + row) % 8 & 1) != 0;
  }

 private:
  const std::uint8_t* bits_;
  std::size_t offset_;
};

/// The offsets of a list or a binary array, of 32 or 64 bits.
class Offsets {
 public:
  Offsets(const ArrowValues& values, bool wide);

  std::int64_t operator[](std::size_t row) const { return wide_ ? wide_[row] : narrow_[row]; }

 private:
  const std::int32_t* narrow_ = nullptr;
  const std::int64_t* wide_ = nullptr;
};

/// Reads no buffer. Throws InvalidInput if the array is too short.
ArrowValues slice(const ArrowValues& values, std::int64_t first, std::int64_t count);

/// The start of a result: the array's length and its validity bitmap, at offset 0.
ArrowValues with_validity_of(const ArrowValues& values);

/// The array's offsets less the first of them. They are shared if that is 0.
std::shared_ptr<const void> offsets_from_zero(const ArrowValues& values, bool wide);

/// A struct array at offset 0, whose children have just its rows. For a list of fixed size, `width` is that.
ArrowValues flattened(const ArrowValues& values, std::int64_t width = 1);

/// The value of a key of the field's metadata, or null.
const std::string* find_metadata(const ArrowField& field, std::string_view key);
void set_metadata(ArrowField& field, std::string_view key, std::string value);

/// The position of the first child of that name.
std::optional<std::size_t> find_child(const ArrowField& field, std::string_view name);

}  // namespace warpsmith::geometry
