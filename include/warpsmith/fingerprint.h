// Fingerprints: 256-bit sums of per-record hashes, which show that two runs, machines or partitionings hold
// the same coordinates without moving them. They detect accidents; a sum of hashes does not resist forgery.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/device.h"
#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith {

/// The version of the definition, which is hashed into every record.
inline constexpr int fingerprint_format = 1;

/// A 256-bit integer, least significant limb first.
using Digest = std::array<std::uint64_t, 4>;

/// 64 hexadecimal digits, most significant first, and back. Any other text is InvalidInput.
std::string to_hex(const Digest& digest);
Digest parse_digest(std::string_view hex);

struct Fingerprint {
  bool ordered = false;
  bool logical = false;
  std::uint64_t start = 0;  ///< The position of the first record; 0 unless ordered.
  std::uint64_t count = 0;
  Digest digest = {};

  bool operator==(const Fingerprint&) const = default;
};

/// The fingerprint of both sets of records. Throws InvalidInput unless the two are of the same kind and, when
/// ordered, one begins where the other ends.
Fingerprint merge(const Fingerprint& a, const Fingerprint& b);

struct FingerprintOptions {
  /// Hashes each record with its position, so that order matters.
  bool ordered = false;
  /// Reads words as doubles, and counts -0.0 as +0.0 and all NaNs as one. Otherwise every bit counts.
  bool logical = false;
  /// When ordered, the position of the first record.
  std::uint64_t start = 0;

  /// For host data. `automatic` is the CPU, and never asks CUDA. No back end falls back to another.
  Backend backend = Backend::reference;
  /// For host data, the CUDA device; by default that of the caller's context, else the first.
  std::optional<int> device;
  /// The most CPU threads to use; 0 means all cores.
  int threads = 0;
  /// On the GPU: a power of two from 1 to 256.
  int threads_per_block = 256;
  /// The limits of one RecordBatch. Words that no record uses count too.
  std::size_t max_words = 1 << 20;
  std::size_t max_records = 1 << 16;
};

/// Record i is the `lengths[i]` words from `words[offsets[i]]` on. Records may be empty, and may overlap.
struct RecordBatch {
  std::span<const std::uint64_t> words, offsets, lengths;
};

/// The bytes that a call asked for, summed over its batches. Code and the driver's own memory are not
/// counted.
struct TransferCounts {
  std::uint64_t host_to_device_bytes = 0;
  std::uint64_t device_to_host_bytes = 0;
  std::uint64_t device_buffer_bytes = 0;

  TransferCounts& operator+=(const TransferCounts& other) {
    host_to_device_bytes += other.host_to_device_bytes;
    device_to_host_bytes += other.device_to_host_bytes;
    device_buffer_bytes += other.device_buffer_bytes;
    return *this;
  }
  bool operator==(const TransferCounts&) const = default;
};

template <class Value>
struct Fingerprinted {
  Value value;
  Backend backend = Backend::reference;  ///< The one that did the work, never `automatic`.
  TransferCounts transfers;
};

/// Host columns. A record is a row: x, y, and z and t where given.
Fingerprinted<Fingerprint> fingerprint(const Coordinates<const double>& rows,
                                       const FingerprintOptions& options = {});

/// From 1 to 32 host columns of equal length. A word is the bits of a double, or an integer extended to 64
/// bits.
Fingerprinted<Fingerprint> fingerprint_words(std::span<const std::span<const std::uint64_t>> columns,
                                             const FingerprintOptions& options = {});

Fingerprinted<Fingerprint> fingerprint(const RecordBatch& batch, const FingerprintOptions& options = {});

/// Calls `next` until it returns nothing, and finishes each batch before asking for another.
Fingerprinted<Fingerprint> fingerprint_batches(const std::function<std::optional<RecordBatch>()>& next,
                                               const FingerprintOptions& options = {});

/// From 1 to 32 device columns of equal length, hashed where they are, after the stream's earlier work. A
/// record is a row, with each integer extended to 64 bits; the logical profile takes doubles only. Waits for
/// the result.
Fingerprinted<Fingerprint> fingerprint(std::span<const DeviceView> columns, const Stream& stream,
                                       const FingerprintOptions& options = {});

/// What each record adds to the digest, for finding the records in which two sets differ.
Fingerprinted<std::vector<Digest>> record_contributions(const RecordBatch& batch,
                                                        const FingerprintOptions& options = {});
Fingerprinted<std::vector<Digest>> record_contributions(std::span<const DeviceView> columns,
                                                        const Stream& stream,
                                                        const FingerprintOptions& options = {});

}  // namespace warpsmith
#pragma GCC visibility pop
