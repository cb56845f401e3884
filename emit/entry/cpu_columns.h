// The CPU's entry for columns: a loop of SIMD code around a body.
#pragma once

#include "emit/codegen/host_isa.h"
#include "emit/codegen/host_loader.h"
#include "emit/entry/column_layout.h"

namespace warpsmith::emit {

/// A relocatable object for this machine.
std::string host_object(const Body& body, const ColumnLayout& layout = {}, HostIsa isa = HostIsa::best);

/// Runs a host_object that is loaded. It may be run from many threads at once.
class HostCode {
 public:
  HostCode(std::shared_ptr<const HostFunction> function, const Body& body, const ColumnLayout& layout = {})
      : function_(std::move(function)), runs_(layout.runs(body)), input_count_(body.input_count()) {}

  /// The columns are the inputs and then the outputs, in the layout that was compiled. Runs on up to
  /// `threads` cores; 0 means all.
  void run(const Parameters& parameters, std::span<const Column> columns, std::size_t count,
           int threads = 0) const;
  /// The only way to run the layout for one point.
  void run_point(const Parameters& parameters, std::span<const Column> columns) const;

 private:
  void run_padded(const Parameters& parameters, std::span<const Column> columns, std::size_t first,
                  std::size_t end) const;

  std::shared_ptr<const HostFunction> function_;
  std::vector<Run> runs_;
  int input_count_;
};

}  // namespace warpsmith::emit
