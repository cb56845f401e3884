// From the structures of the C data interface to values, and back.
#include "warpsmith/arrow.h"

#include <cstring>

#include "base/fail.h"

namespace warpsmith {
namespace {

/// Moves a structure to the heap, where the last of its owners releases it.
template <class Structure>
std::shared_ptr<Structure> own(Structure* given) {
  if (!given || !given->release) fail("the Arrow structure is null, or was already released");
  const auto release = [](Structure* owned) {
    owned->release(owned);
    delete owned;
  };
  return {new Structure(std::exchange(*given, {})), release};
}

// Metadata is a count of pairs, and then each key and each value after its length. All three have 32 bits.

std::vector<std::pair<std::string, std::string>> decode_metadata(const char* bytes) {
  const auto number = [&] {
    std::int32_t value = 0;
    std::memcpy(&value, std::exchange(bytes, bytes + sizeof value), sizeof value);
    if (value < 0) fail("the metadata of an Arrow schema holds a negative length");
    return static_cast<std::size_t>(value);
  };
  const auto text = [&] {
    const std::size_t size = number();
    return std::string(std::exchange(bytes, bytes + size), size);
  };
  std::vector<std::pair<std::string, std::string>> pairs(bytes ? number() : 0);
  for (auto& [key, value] : pairs) {
    key = text();
    value = text();
  }
  return pairs;
}

std::string encode_metadata(const std::vector<std::pair<std::string, std::string>>& pairs) {
  std::string bytes;
  const auto number = [&](std::size_t size) {
    const auto value = static_cast<std::int32_t>(size);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  number(pairs.size());
  for (const auto& [key, value] : pairs) {
    for (const std::string* text : {&key, &value}) {
      number(text->size());
      bytes += *text;
    }
  }
  return bytes;
}

ArrowField field_of(const ArrowSchema& schema) {
  if (!schema.format) fail("an Arrow schema has no format");
  ArrowField field{schema.format, schema.name ? schema.name : "", decode_metadata(schema.metadata),
                   schema.flags};
  for (std::int64_t i = 0; i < schema.n_children; ++i)
    field.children.push_back(field_of(*schema.children[i]));
  if (schema.dictionary) field.dictionary.push_back(field_of(*schema.dictionary));
  return field;
}

ArrowValues values_of(const ArrowArray& array, const std::shared_ptr<void>& owner) {
  if (array.length < 0 || array.offset < 0) fail("an Arrow array has a negative length or offset");
  ArrowValues values{array.length, array.null_count, array.offset};
  for (std::int64_t i = 0; i < array.n_buffers; ++i) values.buffers.emplace_back(owner, array.buffers[i]);
  for (std::int64_t i = 0; i < array.n_children; ++i) {
    values.children.push_back(values_of(*array.children[i], owner));
  }
  if (array.dictionary) values.dictionary.push_back(values_of(*array.dictionary, owner));
  return values;
}

/// Exported children, or a dictionary. A receiver may move one away, and then releases it itself.
template <class Structure>
class Children {
 public:
  Children() = default;
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    for (Structure& child : structures_) {
      if (child.release) child.release(&child);
    }
  }

  template <class Value>
  Structure** fill(const std::vector<Value>& values) {
    structures_.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i].export_to(&structures_[i]);
      pointers_.push_back(&structures_[i]);
    }
    // A missing dictionary is a null pointer.
    pointers_.push_back(nullptr);
    return pointers_.data();
  }

 private:
  std::vector<Structure> structures_;
  std::vector<Structure*> pointers_;
};

struct ExportedSchema {
  std::string format, name, metadata;
  Children<ArrowSchema> children, dictionary;
};

struct ExportedArray {
  std::vector<std::shared_ptr<const void>> owners;
  std::vector<const void*> buffers;
  Children<ArrowArray> children, dictionary;
};

template <class Exported, class Structure>
void release(Structure* structure) {
  delete static_cast<Exported*>(structure->private_data);
  structure->release = nullptr;
}

ArrowArray exported(const ArrowValues& values) {
  auto kept = std::make_unique<ExportedArray>();
  kept->owners = values.buffers;
  if (values.device) kept->owners.push_back(values.device->ready);
  for (const auto& buffer : values.buffers) kept->buffers.push_back(buffer.get());
  // Some receivers refuse a null list, even of no buffers.
  kept->buffers.push_back(nullptr);
  return {.length = values.length,
          .null_count = values.null_count,
          .offset = values.offset,
          .n_buffers = std::ssize(values.buffers),
          .n_children = std::ssize(values.children),
          .buffers = kept->buffers.data(),
          .children = kept->children.fill(values.children),
          .dictionary = *kept->dictionary.fill(values.dictionary),
          .release = release<ExportedArray>,
          .private_data = kept.release()};
}

}  // namespace

ArrowField ArrowField::take(ArrowSchema* schema) { return field_of(*own(schema)); }

void ArrowField::export_to(ArrowSchema* schema) const {
  auto kept = std::make_unique<ExportedSchema>();
  kept->format = format;
  kept->name = name;
  kept->metadata = encode_metadata(metadata);
  *schema = {.format = kept->format.c_str(),
             .name = kept->name.c_str(),
             .metadata = metadata.empty() ? nullptr : kept->metadata.data(),
             .flags = flags,
             .n_children = std::ssize(children),
             .children = kept->children.fill(children),
             .dictionary = *kept->dictionary.fill(dictionary),
             .release = release<ExportedSchema>,
             .private_data = kept.release()};
}

ArrowValues ArrowValues::take(ArrowArray* array) {
  const std::shared_ptr<ArrowArray> owner = own(array);
  return values_of(*owner, owner);
}

ArrowValues ArrowValues::take(ArrowDeviceArray* array) {
  const std::shared_ptr<ArrowArray> owner = own(array ? &array->array : nullptr);
  ArrowValues values = values_of(*owner, owner);
  if (array->device_type != ARROW_DEVICE_CPU) {
    values.device = Device{array->device_type, array->device_id, {owner, array->sync_event}};
  }
  return values;
}

void ArrowValues::export_to(ArrowArray* array) const {
  if (device) fail("the array lies on a device, and cannot pass for one in host memory");
  *array = exported(*this);
}

void ArrowValues::export_to(ArrowDeviceArray* array) const {
  const Device place = device.value_or(Device{ARROW_DEVICE_CPU, -1});
  *array = {exported(*this), place.id, place.type, place.ready.get(), {}};
}

}  // namespace warpsmith
