// The GPU: whether there is one, memory borrowed from other libraries, and enough to run a kernel of your
// own.
//
// Every call works in the caller's current CUDA context if that is on the right device, else in the device's
// primary context, and leaves the current context as it found it. Nothing here loads the driver until it
// must.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "warpsmith/error.h"

#pragma GCC visibility push(default)
namespace warpsmith {

struct CudaAvailability {
  enum class Status {
    available,
    not_built,           ///< Configured with WARPSMITH_CUDA=OFF.
    load_error,          ///< There is a driver library, but it cannot be loaded or lacks a function.
    driver_unavailable,  ///< There is none, or it is a stub, too old, or does not start.
    no_device,
  };
  Status status = Status::driver_unavailable;
  std::string diagnostic;
  std::optional<int> device_count;
  std::optional<int> driver_version;  ///< The CUDA version that the driver provides: 13000 for 13.0.

  explicit operator bool() const noexcept { return status == Status::available; }
};

/// Loads and starts the driver, but creates no context. A missing driver is a status, not an exception.
CudaAvailability cuda_availability();
/// The enumerator's name.
const char* to_string(CudaAvailability::Status status) noexcept;

struct DeviceInfo {
  int ordinal = 0;
  std::string name;
  int major = 0, minor = 0;  ///< The compute capability.
  int multiprocessors = 0;
  int fp32_to_fp64_ratio = 0;
  std::size_t memory_bytes = 0;
};

/// By default the device of the caller's context, else the first. Throws DeviceError when there is none.
DeviceInfo device_info(std::optional<int> device = {});

/// A borrowed CUDA stream. The default is the legacy default stream.
class Stream {
 public:
  Stream() = default;
  /// A CUstream or cudaStream_t as a number: 0 and 1 are the legacy stream, 2 the per-thread stream.
  explicit Stream(std::uintptr_t handle) noexcept : handle_(handle == 0 ? 1 : handle) {}
  /// A CUstream or cudaStream_t.
  template <class Opaque>
  explicit Stream(Opaque* handle) noexcept : Stream(reinterpret_cast<std::uintptr_t>(handle)) {}

  /// Never 0.
  std::uintptr_t handle() const noexcept { return handle_; }
  /// Waits for the stream's work, and throws DeviceError if any of it failed. The device says whose default
  /// stream is meant.
  void synchronize(std::optional<int> device = {}) const;

  bool operator==(const Stream&) const = default;

 private:
  std::uintptr_t handle_ = 1;
};

enum class ElementType : std::uint8_t { i8, i16, i32, i64, u8, u16, u32, u64, f64 };

template <class Number>
concept DeviceElement =
    std::same_as<std::remove_const_t<Number>, double> ||
    (std::integral<Number> && sizeof(Number) <= 8 && !std::same_as<std::remove_const_t<Number>, bool>);

template <DeviceElement Number>
inline constexpr ElementType element_type_of =
    std::floating_point<Number>
        ? ElementType::f64
        : static_cast<ElementType>(std::countr_zero(sizeof(Number)) + (std::is_signed_v<Number> ? 0 : 4));

constexpr std::size_t element_size(ElementType type) noexcept {
  return type == ElementType::f64 ? 8 : std::size_t{1} << (static_cast<int>(type) % 4);
}
/// NumPy's name for the type, such as "float64".
const char* to_string(ElementType type) noexcept;

/// An array as DLPack or the CUDA Array Interface describes it.
struct DeviceLayout {
  std::uintptr_t address = 0;
  ElementType type = ElementType::f64;
  std::span<const std::int64_t> shape;
  std::span<const std::int64_t> byte_strides;  ///< Empty means contiguous.
  bool read_only = false;
  /// The stream on which the producer may still be using the array. 0 is refused, as it could mean either
  /// default stream.
  std::optional<std::uintptr_t> stream;
  /// Your own name for the data, which unlike an address means the same in another run. Not 2^64 - 1.
  std::optional<std::uint64_t> id = {};
};

/// A one-dimensional, contiguous, aligned array in device memory that belongs to someone else. Making one
/// checks the description without the driver and throws InvalidInput. Each call that uses it asks the driver
/// about the memory itself, and orders its work with the producer's stream. Nothing is ever copied.
class DeviceView {
 public:
  /// No doubles.
  DeviceView() = default;
  /// The view and its copies keep `owner` alive.
  explicit DeviceView(const DeviceLayout& layout, std::shared_ptr<const void> owner = {});
  /// A pointer to const gives a read-only view.
  template <DeviceElement Number>
  DeviceView(Number* data, std::size_t size, std::shared_ptr<const void> owner = {})
      : DeviceView(reinterpret_cast<std::uintptr_t>(data), size, element_type_of<Number>,
                   std::is_const_v<Number>, std::move(owner)) {}

  std::uintptr_t address() const noexcept { return address_; }  ///< 0 when empty.
  std::size_t size() const noexcept { return size_; }
  std::size_t size_bytes() const noexcept { return size_ * element_size(type_); }
  bool empty() const noexcept { return size_ == 0; }
  ElementType type() const noexcept { return type_; }
  bool read_only() const noexcept { return read_only_; }
  const std::optional<Stream>& producer() const noexcept { return producer_; }
  const std::optional<std::uint64_t>& id() const noexcept { return id_; }

  /// `size` elements from element `first` on.
  DeviceView subview(std::size_t first, std::size_t size) const;
  /// Makes the driver's checks now, and returns the device that holds the memory.
  int verify() const;

 private:
  DeviceView(std::uintptr_t address, std::size_t size, ElementType type, bool read_only,
             std::shared_ptr<const void> owner);

  std::uintptr_t address_ = 0;
  std::size_t size_ = 0;
  ElementType type_ = ElementType::f64;
  bool read_only_ = false;
  std::optional<Stream> producer_;
  std::optional<std::uint64_t> id_;
  std::shared_ptr<const void> owner_;
};

/// Columns of doubles, of equal length. A missing input z is 0, and a missing output is not written.
struct DeviceCoordinates {
  DeviceView x, y;
  std::optional<DeviceView> z = {}, t = {};
};

/// Device memory, uninitialized at first. Copies and views share it, and the last of them frees it.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  explicit DeviceBuffer(std::size_t bytes, std::optional<int> device = {});
  /// A new buffer that holds a copy of the values.
  template <std::ranges::contiguous_range Values>
  static DeviceBuffer from(const Values& values, std::optional<int> device = {}) {
    DeviceBuffer buffer(std::span{values}.size_bytes(), device);
    buffer.upload(values);
    return buffer;
  }

  std::uintptr_t address() const noexcept;
  std::size_t size_bytes() const noexcept;

  /// The copies run after the stream's earlier work, and are complete on return. `offset` is in bytes.
  void write(std::span<const std::byte> bytes, std::size_t offset = 0, const Stream& stream = {});
  void read(std::span<std::byte> bytes, std::size_t offset = 0, const Stream& stream = {}) const;
  template <std::ranges::contiguous_range Values>
  void upload(const Values& values, const Stream& stream = {}) {
    write(std::as_bytes(std::span(values)), 0, stream);
  }
  template <class Value = double>
  std::vector<Value> download(const Stream& stream = {}) const {
    std::vector<Value> values(size_bytes() / sizeof(Value));
    read(std::as_writable_bytes(std::span(values)), 0, stream);
    return values;
  }

  template <DeviceElement Number = double>
  DeviceView view() const {
    return {reinterpret_cast<Number*>(address()), size_bytes() / sizeof(Number), storage_};
  }

 private:
  struct Storage;
  std::shared_ptr<const Storage> storage_;
};

/// Page-locked host memory, which transform_chunked moves without staging. Copies share it.
class PinnedBuffer {
 public:
  PinnedBuffer() = default;
  explicit PinnedBuffer(std::size_t bytes, std::optional<int> device = {});

  std::span<std::byte> bytes() const noexcept;
  template <class Value = double>
  std::span<Value> span() const noexcept {
    return {reinterpret_cast<Value*>(bytes().data()), bytes().size() / sizeof(Value)};
  }

 private:
  struct Storage;
  std::shared_ptr<const Storage> storage_;
};

struct Launch {
  struct Extent {
    unsigned x = 1, y = 1, z = 1;
  };
  Extent grid, block;
  std::size_t shared_bytes = 0;  ///< Dynamic shared memory for each block.
  Stream stream = {};
  /// The blocks of a cluster, for a kernel that does not fix them itself. Needs sm_90.
  std::optional<Extent> cluster = {};
  /// All blocks run at once, so that they may wait for each other. The launch fails if they do not fit.
  bool cooperative = false;
  /// A programmatic dependent launch: the kernel may start before the one before it in the stream has ended,
  /// and must call builder::wait_for_previous_kernel before it touches that one's data. Needs sm_90.
  bool overlap_previous = false;
};

/// PTX, compiled by the driver and loaded into one context. Copies share it.
class DeviceModule {
 public:
  /// A DeviceError carries the compiler's log.
  explicit DeviceModule(const std::string& ptx, std::optional<int> device = {});

  struct Parameter {
    std::string type;       ///< As PTX declares it, without the dot: "u64", "f32", or "b8" for a block.
    std::size_t bytes = 0;  ///< 0 for an opaque type.
  };
  const std::vector<Parameter>& parameters(const std::string& entry) const;

  /// Enqueues a kernel. A DeviceBuffer or DeviceView is passed as its address, and anything else by value.
  /// Throws InvalidInput unless the arguments have the number and the sizes of the entry's parameters.
  template <class... Arguments>
  void launch(const std::string& entry, const Launch& shape, const Arguments&... arguments) const {
    [&](const auto&... values) {
      const std::array<std::span<const std::byte>, sizeof...(values)> bytes{
          std::as_bytes(std::span(&values, 1))...};
      launch_bytes(entry, shape, bytes);
    }(by_value(arguments)...);
  }
  /// The same with the bytes of each argument.
  void launch_bytes(const std::string& entry, const Launch& shape,
                    std::span<const std::span<const std::byte>> arguments) const;

 private:
  static std::uint64_t by_value(const DeviceBuffer& buffer) { return buffer.address(); }
  static std::uint64_t by_value(const DeviceView& view) { return view.address(); }
  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  static Value by_value(const Value& value) {
    return value;
  }

  struct Loaded;
  std::shared_ptr<Loaded> loaded_;
};

}  // namespace warpsmith
#pragma GCC visibility pop
