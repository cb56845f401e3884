// A kernel with its numbers, and its code for each back end, compiled on first use through the caches.
#pragma once

#include <mutex>

#include "emit/trace/body.h"

namespace warpsmith::runtime {

class Program {
 public:
  explicit Program(emit::Body kernel) : kernel_(std::move(kernel)) {}

  const emit::Body& kernel() const { return kernel_; }
  std::string ptx(const Target& target) const;
  const emit::HostCode& host_code() const;

 private:
  emit::Body kernel_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const emit::HostCode> host_code_;
};

}  // namespace warpsmith::runtime
