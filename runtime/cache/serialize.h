// Values as bytes, for the cache of one build of the library. It is not a stored format.
//
// A record takes part through a function `fields(Archive&, Record&)` in this namespace, which passes its
// members to the archive. That one list serves for writing and for reading, so the two cannot drift apart.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/fail.h"

namespace warpsmith::runtime {

class Archive {
 public:
  /// Appends to `output`.
  explicit Archive(std::string* output) : output_(output) {}
  /// Reads from `input`, into values that are still empty.
  explicit Archive(std::string_view input) : input_(input) {}

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

 private:
  void transfer_bytes(void* address, std::size_t size) {
    if (output_) {
      output_->append(static_cast<const char*>(address), size);
      return;
    }
    if (input_.size() < size) fail<InternalError>("a cached value is cut short");
    input_.remove_prefix(input_.copy(static_cast<char*>(address), size));
  }

  template <class Value>
  void transfer(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      transfer_bytes(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      std::size_t size = value.size();
      transfer(size);
      value.resize(size);
      for (auto& element : value) transfer(element);
    } else {
      fields(*this, value);
    }
  }

  template <class Key, class Value>
  void transfer(std::pair<Key, Value>& pair) {
    (*this)(pair.first, pair.second);
  }

  template <class Key, class Value>
  void transfer(std::map<Key, Value>& map) {
    std::vector<std::pair<Key, Value>> pairs(map.begin(), map.end());
    transfer(pairs);
    map.insert(pairs.begin(), pairs.end());
  }

  std::string* output_ = nullptr;
  std::string_view input_;
};

template <class Value>
std::string to_bytes(Value value) {
  if constexpr (std::is_same_v<Value, std::string>) return value;
  std::string bytes;
  Archive archive(&bytes);
  archive(value);
  return bytes;
}

template <class Value>
Value from_bytes(std::string_view bytes) {
  if constexpr (std::is_same_v<Value, std::string>) return std::string(bytes);
  Value value;
  Archive archive(bytes);
  archive(value);
  return value;
}

}  // namespace warpsmith::runtime
