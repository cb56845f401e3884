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
  /// `tensor` is the array itself, if it is PyTorch's.
  nb::object capsule, tensor;
  std::unique_ptr<Py_buffer, ReleaseBuffer> buffer;

  /// NumPy's name for the type.
  std::string type_name() const;
  std::int64_t stride(std::size_t axis) const;

  /// Tells PyTorch's autograd, which would otherwise take the new values for those that it saved.
  void announce_write() const;

  /// Both throw unless it is a contiguous, aligned array of doubles or integers; for `words`, of 64 bits.
  DeviceView view(std::optional<std::uint64_t> id = {}) const;
  std::span<const std::uint64_t> words() const;
};

/// A handle, or a stream of PyTorch, CuPy, numba or cuda.core.
Stream to_stream(nb::handle stream);

/// The arrays of one call: all on the host or all on a device, and all of one shape.
class Borrowed {
 public:
  /// Objects that are None are left out. Without a stream, that of the first array that has one is taken.
  Borrowed(std::span<const nb::handle> objects, std::span<const char* const> names, nb::handle stream);

  std::optional<Array>& operator[](std::size_t index) { return arrays_[index]; }
  std::size_t size() const { return arrays_.size(); }
  bool on_device() const { return arrays_[0]->on_device; }
  const Stream& stream() const { return stream_; }

 private:
  std::vector<std::optional<Array>> arrays_;
  Stream stream_;
};

}  // namespace warpsmith::python
