// Hashing records in host memory: one at a time as the reference, or many at once in SIMD lanes.
#pragma once

#include "warpsmith/fingerprint.h"

namespace warpsmith::runtime::hashing {

/// Columns of 64-bit words, of equal length, each row a record.
struct HostRows {
  std::vector<const std::byte*> columns;
  std::size_t count = 0;
};

/// Modulo 2^256.
Digest add(const Digest& a, const Digest& b);

/// Each returns the sum of the contributions, and also writes them to `each` unless that is empty. The
/// options and the records were checked; the back end is the reference or the CPU.
Digest hash_on_host(const HostRows& rows, const FingerprintOptions& options, std::span<Digest> each = {});
Digest hash_on_host(const RecordBatch& batch, const FingerprintOptions& options, std::span<Digest> each = {});

}  // namespace warpsmith::runtime::hashing
