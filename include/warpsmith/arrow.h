// Arrow's C data interface, through which arrays pass between libraries without a copy, and values that own
// what it hands over.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Arrow's specification has every library declare these structures itself, under these guards, so that they
// agree with the declarations of Arrow, nanoarrow, DuckDB and GDAL in whichever order those are included.
// NOLINTBEGIN: the specification fixes their names and their form.
extern "C" {

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  ArrowSchema **children, *dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length, null_count, offset, n_buffers, n_children;
  const void** buffers;
  ArrowArray **children, *dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE
struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};
#endif

#ifndef ARROW_C_DEVICE_DATA_INTERFACE
#define ARROW_C_DEVICE_DATA_INTERFACE
typedef int32_t ArrowDeviceType;
#define ARROW_DEVICE_CPU 1
#define ARROW_DEVICE_CUDA 2
#define ARROW_DEVICE_CUDA_HOST 3
#define ARROW_DEVICE_OPENCL 4
#define ARROW_DEVICE_VULKAN 7
#define ARROW_DEVICE_METAL 8
#define ARROW_DEVICE_VPI 9
#define ARROW_DEVICE_ROCM 10
#define ARROW_DEVICE_ROCM_HOST 11
#define ARROW_DEVICE_EXT_DEV 12
#define ARROW_DEVICE_CUDA_MANAGED 13
#define ARROW_DEVICE_ONEAPI 14
#define ARROW_DEVICE_WEBGPU 15
#define ARROW_DEVICE_HEXAGON 16

struct ArrowDeviceArray {
  ArrowArray array;
  int64_t device_id;
  ArrowDeviceType device_type;
  void* sync_event;
  int64_t reserved[3];
};
#endif
}
// NOLINTEND

#pragma GCC visibility push(default)
namespace warpsmith {

/// An ArrowSchema as a value: the type, the name and the metadata of an array.
struct ArrowField {
  std::string format, name = {};
  std::vector<std::pair<std::string, std::string>> metadata = {};
  std::int64_t flags = ARROW_FLAG_NULLABLE;
  std::vector<ArrowField> children = {};
  /// None, or the type of the dictionary's values.
  std::vector<ArrowField> dictionary = {};

  /// Copies the schema and releases it.
  static ArrowField take(ArrowSchema* schema);
  /// Fills a structure that its receiver must release.
  void export_to(ArrowSchema* schema) const;
};

/// An ArrowArray as a value. Copies share the buffers, which live as long as any copy or export does.
struct ArrowValues {
  struct Device {
    ArrowDeviceType type = ARROW_DEVICE_CUDA;
    std::int64_t id = 0;
    /// Null, or points at the event after which the buffers may be read.
    std::shared_ptr<void> ready = {};
  };

  std::int64_t length = 0, null_count = 0, offset = 0;
  std::vector<std::shared_ptr<const void>> buffers = {};
  std::vector<ArrowValues> children = {};
  std::vector<ArrowValues> dictionary = {};
  /// Where the buffers lie, and those of the children, unless that is ordinary host memory.
  std::optional<Device> device = {};

  /// Takes the array over, and marks the structure as released.
  static ArrowValues take(ArrowArray* array);
  static ArrowValues take(ArrowDeviceArray* array);
  /// Fills a structure that its receiver must release. Throws InvalidInput for values on a device.
  void export_to(ArrowArray* array) const;
  void export_to(ArrowDeviceArray* array) const;
};

}  // namespace warpsmith
#pragma GCC visibility pop
