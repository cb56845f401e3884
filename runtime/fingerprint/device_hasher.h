// Runs the fingerprint kernels. Includes no CUDA header.
#pragma once

#include <memory>

#include "runtime/fingerprint/host.h"

namespace warpsmith::runtime::cuda {

/// Uploads and hashes host records for one call, reusing its buffers from batch to batch. The options and the
/// records were checked. Each member returns the sum of the contributions or, given somewhere to put them,
/// downloads those instead. None leaves work in flight.
class DeviceHasher {
 public:
  /// Throws DeviceError unless the GPU can be used, even if there will be nothing to hash.
  DeviceHasher(std::optional<int> device, TransferCounts& transfers);
  DeviceHasher(const DeviceHasher&) = delete;
  DeviceHasher& operator=(const DeviceHasher&) = delete;
  ~DeviceHasher();

  Digest hash(const hashing::HostRows& rows, const FingerprintOptions& options);
  Digest hash(const RecordBatch& batch, const FingerprintOptions& options, std::span<Digest> each = {});
  /// The reduction alone.
  Digest sum(std::span<const Digest> values, int threads_per_block);

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

/// Hashes rows that are on the device already. Puts their contributions in `each` unless that is null.
Digest hash_on_device(std::span<const DeviceView> columns, const Stream& stream,
                      const FingerprintOptions& options, std::vector<Digest>* each,
                      TransferCounts& transfers);

}  // namespace warpsmith::runtime::cuda
