// Borrows the memory of Python arrays, on the host or on a GPU, without copying.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "python/native/bindings.h"
#include "warpsmith/device.h"

namespace warpsmith::python {

/// An array of numbers, of any shape and strides. The memory stays borrowed as long as this lives;
/// destroy it with the GIL held.
struct Array {
  struct ReleaseBuffer {
    void operator()(Py_buffer* buffer) const;
  };

  const char* name = "";
  std::uintptr_t address = 0;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;  ///< In bytes. Empty when the array is C-contiguous.
  std::int64_t size = 0;
  char kind = 'f';  ///< NumPy's letter for the type, or '?' for any other type or byte order.
  int item_bytes = sizeof(double);
  /// Of an array that came inside a warpsmith.Scaled.
  std::optional<std::array<double, 2>> scale_and_offset;
  bool on_device = false, read_only = false;
  /// Where its producer may still be working on it.
  std::optional<std::uintptr_t> stream;
  nb::object capsule;
  std::unique_ptr<Py_buffer, ReleaseBuffer> buffer;

  /// NumPy's name for the type.
  std::string type_name() const;
  std::int64_t stride(std::size_t axis) const;

  /// These three throw unless it is a contiguous, aligned array of doubles.
  void require_plain() const;
  DeviceView view() const;
  template <class Number>
  std::span<Number> span() const {
    require_plain();
    return {reinterpret_cast<Number*>(address), static_cast<std::size_t>(size)};
  }
};

/// The arrays of one call: all on the host or all on a device, and all of one shape.
class Borrowed {
 public:
  static constexpr std::size_t most = 8;

  /// Objects that are None are left out. Without a stream, that of the first array that has one is taken.
  Borrowed(std::span<const nb::handle> objects, std::span<const char* const> names, nb::handle stream);

  std::optional<Array>& operator[](std::size_t index) { return arrays_[index]; }
  bool on_device() const { return arrays_[0]->on_device; }
  const Stream& stream() const { return stream_; }

 private:
  std::array<std::optional<Array>, most> arrays_;
  Stream stream_;
};

}  // namespace warpsmith::python
