// A body, and its code for each back end and layout of columns, compiled when needed through the cache.
#pragma once

#include <map>
#include <mutex>

#include "emit/entry/cpu_columns.h"
#include "warpsmith/target.h"

namespace warpsmith::runtime {

class HostRunner;

class Program {
 public:
  explicit Program(emit::Body body);

  /// The same code, with this number in the adjustable slots of its parameters.
  std::shared_ptr<const Program> adjusted(double value) const;

  const emit::Body& body() const { return body_; }
  std::string ptx(const Target& target, const emit::ColumnLayout& layout = {}) const;
  /// The columns are the inputs and then the outputs, in any layout. The body is interpreted until compiling
  /// pays, and compiled code runs on up to `threads` cores; 0 means all.
  void run_on_host(std::span<const Column> columns, std::size_t count, int threads = 0) const;
  /// Compiles at once.
  const emit::HostCode& host_code(const emit::ColumnLayout& layout = {}) const;

 private:
  emit::Body body_;
  std::shared_ptr<HostRunner> host_;
};

}  // namespace warpsmith::runtime
