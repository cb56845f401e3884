// Runs a body on the CPU: by the interpreter at first, and by compiled code once compiling pays. The bits are
// the same.
#pragma once

#include <map>
#include <mutex>

#include "emit/entry/cpu_columns.h"

namespace warpsmith::runtime {

enum class Interpreting { until_compiling_pays, never, always };

/// Serves bodies of one structure. Any thread may use it.
class HostRunner {
 public:
  void run(const emit::Body& body, std::span<const Column> columns, std::size_t count, int threads);
  /// For a caller that has one point at a time, by a kernel that computes no more. The columns are doubles,
  /// with a stride of zero.
  void run_point(const emit::Body& body, std::span<const Column> columns);
  /// Compiles, unless that has been done.
  const emit::HostCode& code(const emit::Body& body, const emit::ColumnLayout& layout);

 private:
  class Kernel;
  struct Route {
    std::shared_ptr<Kernel> kernel;
    Interpreting policy;
    std::optional<emit::HostCode> code;
  };

  /// The mutex must be held.
  Route& route(const emit::Body& body, const emit::ColumnLayout& layout);

  std::mutex mutex_;
  std::map<emit::ColumnLayout, Route> routes_;
};

}  // namespace warpsmith::runtime
