// A body, and its code for each back end and layout of columns, compiled on first use through the cache.
#pragma once

#include <map>
#include <mutex>

#include "emit/entry/cpu_columns.h"
#include "warpsmith/target.h"

namespace warpsmith::runtime {

class Program {
 public:
  explicit Program(emit::Body body) : body_(std::move(body)) {}

  /// The same code, with this number in the adjustable slots of its parameters.
  std::shared_ptr<const Program> adjusted(double value) const;

  const emit::Body& body() const { return body_; }
  std::string ptx(const Target& target, const emit::ColumnLayout& layout = {}) const;
  const emit::HostCode& host_code(const emit::ColumnLayout& layout = {}) const;

 private:
  emit::Body body_;
  struct HostCodes {
    std::mutex mutex;
    std::map<emit::ColumnLayout, emit::HostCode> by_layout;
  };
  std::shared_ptr<HostCodes> host_codes_ = std::make_shared<HostCodes>();
};

}  // namespace warpsmith::runtime
