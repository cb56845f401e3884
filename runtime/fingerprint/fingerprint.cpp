// The public face of fingerprints: checks the input, picks the back end, and merges states.
#include "warpsmith/fingerprint.h"

#include <charconv>

#include "base/fail.h"
#include "runtime/fingerprint/device_hasher.h"
#include "runtime/fingerprint/kernels.h"

namespace warpsmith {
namespace {

using namespace runtime::hashing;
using runtime::cuda::DeviceHasher;

/// One past the last position, which may be 2^64.
unsigned __int128 end_of(const Fingerprint& state) {
  return static_cast<unsigned __int128>(state.start) + state.count;
}

void check_positions(const Fingerprint& state) {
  if (!state.ordered && state.start != 0) fail("only an ordered fingerprint has a start position");
  if (state.count != 0 && end_of(state) - 1 > all_ones) {
    fail("{} records from position {} on pass the last position, 2^64 - 1", state.count, state.start);
  }
}

/// The state of `count` records, as yet without their digest.
Fingerprint state_of(const FingerprintOptions& options, std::uint64_t count) {
  const Fingerprint state{options.ordered, options.logical, options.start, count};
  check_positions(state);
  return state;
}

FingerprintOptions resolved(FingerprintOptions options) {
  const int threads = options.threads_per_block;
  if (threads < 1 || threads > max_threads_per_block ||
      !std::has_single_bit(static_cast<unsigned>(threads))) {
    fail("threads_per_block must be a power of two from 1 to {}, not {}", max_threads_per_block, threads);
  }
  if (options.threads < 0) fail("threads must not be negative");
  if (options.max_words == 0 || options.max_records == 0) fail("max_words and max_records must be positive");
  state_of(options, 0);
  if (options.backend == Backend::automatic) options.backend = Backend::cpu;
  return options;
}

void check_batch(const RecordBatch& batch, const FingerprintOptions& options) {
  const std::size_t words = batch.words.size(), records = batch.offsets.size();
  if (batch.lengths.size() != records)
    fail("a batch has {} offsets but {} lengths", records, batch.lengths.size());
  if (words > options.max_words) fail("a batch has {} words, but max_words is {}", words, options.max_words);
  if (records > options.max_records) {
    fail("a batch has {} records, but max_records is {}", records, options.max_records);
  }
  for (std::size_t i = 0; i < records; ++i) {
    if (batch.offsets[i] > words || batch.lengths[i] > words - batch.offsets[i]) {
      fail("record {} has {} words from word {} on, but its batch has only {}", i, batch.lengths[i],
           batch.offsets[i], words);
    }
  }
}

HostRows checked_rows(const Coordinates<const double>& rows) {
  HostRows checked{{}, rows.x.size()};
  const auto take = [&](std::span<const double> column, const char* name) {
    if (column.size() != checked.count) {
      fail("{} has length {}, but x has length {}", name, column.size(), checked.count);
    }
    checked.columns.push_back(std::as_bytes(column).data());
  };
  take(rows.x, "x");
  take(rows.y, "y");
  if (!rows.z.empty()) take(rows.z, "z");
  if (!rows.t.empty()) take(rows.t, "t");
  return checked;
}

/// Returns the number of rows.
template <class Column>
std::size_t check_lengths(std::span<const Column> columns) {
  if (columns.empty() || columns.size() > max_device_columns) {
    fail("a fingerprint takes 1 to {} {}columns, not {}", max_device_columns,
         std::is_same_v<Column, DeviceView> ? "device " : "", columns.size());
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].size() != columns[0].size()) {
      fail("column {} has length {}, but column 0 has length {}", i, columns[i].size(), columns[0].size());
    }
  }
  return columns[0].size();
}

std::size_t check_columns(std::span<const DeviceView> columns, const FingerprintOptions& options) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    // Read as doubles, all small negative integers would be the same NaN.
    if (options.logical && columns[i].type() != ElementType::f64) {
      fail("the logical profile is for float64, but column {} is {}", i, to_string(columns[i].type()));
    }
  }
  return check_lengths(columns);
}

/// Hashes host records on the back end that the options name.
template <class Records, class... Each>
Digest hash_once(const Records& records, const FingerprintOptions& options, TransferCounts& transfers,
                 Each&... each) {
  if (options.backend != Backend::cuda) return hash_on_host(records, options, each...);
  return DeviceHasher(options.device, transfers).hash(records, options, each...);
}

Fingerprinted<Fingerprint> hash_rows(const HostRows& rows, const FingerprintOptions& options) {
  Fingerprinted<Fingerprint> result{state_of(options, rows.count), options.backend};
  result.value.digest = hash_once(rows, options, result.transfers);
  return result;
}

}  // namespace

std::string to_hex(const Digest& digest) {
  return fmt::format("{:016x}{:016x}{:016x}{:016x}", digest[3], digest[2], digest[1], digest[0]);
}

Digest parse_digest(std::string_view hex) {
  if (hex.size() != 64 || hex.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    fail("a digest is 64 hexadecimal digits");
  }
  Digest digest{};
  for (std::size_t i = 0; i < digest.size(); ++i) {
    const std::string_view limb = hex.substr(48 - 16 * i, 16);
    std::from_chars(limb.data(), limb.data() + limb.size(), digest[i], 16);
  }
  return digest;
}

Fingerprint merge(const Fingerprint& a, const Fingerprint& b) {
  check_positions(a);
  check_positions(b);
  if (a.ordered != b.ordered) fail("an ordered fingerprint cannot be merged with an unordered one");
  if (a.logical != b.logical) fail("a logical fingerprint cannot be merged with a strict one");
  if (b.count == 0) return a;
  if (a.count == 0) return b;
  if (a.ordered && end_of(a) != b.start && end_of(b) != a.start) {
    fail("ordered fingerprints must be adjacent, but these hold positions {} to {} and {} to {}", a.start,
         a.start + (a.count - 1), b.start, b.start + (b.count - 1));
  }
  if (a.count > all_ones - b.count) fail("a fingerprint cannot count more than 2^64 - 1 records");
  return {a.ordered, a.logical, std::min(a.start, b.start), a.count + b.count, add(a.digest, b.digest)};
}

Fingerprinted<Fingerprint> fingerprint(const Coordinates<const double>& rows,
                                       const FingerprintOptions& options) {
  const FingerprintOptions checked = resolved(options);
  return hash_rows(checked_rows(rows), checked);
}

Fingerprinted<Fingerprint> fingerprint_words(std::span<const std::span<const std::uint64_t>> columns,
                                             const FingerprintOptions& options) {
  const FingerprintOptions checked = resolved(options);
  HostRows rows{{}, check_lengths(columns)};
  for (const auto& column : columns) rows.columns.push_back(std::as_bytes(column).data());
  return hash_rows(rows, checked);
}

Fingerprinted<Fingerprint> fingerprint(const RecordBatch& batch, const FingerprintOptions& options) {
  const FingerprintOptions checked = resolved(options);
  check_batch(batch, checked);
  Fingerprinted<Fingerprint> result{state_of(checked, batch.offsets.size()), checked.backend};
  result.value.digest = hash_once(batch, checked, result.transfers);
  return result;
}

Fingerprinted<Fingerprint> fingerprint_batches(const std::function<std::optional<RecordBatch>()>& next,
                                               const FingerprintOptions& options) {
  FingerprintOptions part = resolved(options);
  if (!next) fail("fingerprint_batches needs a function that gives the batches");
  Fingerprinted<Fingerprint> result{state_of(part, 0), part.backend};
  std::optional<DeviceHasher> device;
  if (part.backend == Backend::cuda) device.emplace(part.device, result.transfers);

  Fingerprint& state = result.value;
  while (const std::optional<RecordBatch> batch = next()) {
    check_batch(*batch, part);
    if (part.ordered) part.start = state.start + state.count;
    state.count += batch->offsets.size();
    check_positions(state);
    state.digest = add(state.digest, device ? device->hash(*batch, part) : hash_on_host(*batch, part));
  }
  return result;
}

Fingerprinted<Fingerprint> fingerprint(std::span<const DeviceView> columns, const Stream& stream,
                                       const FingerprintOptions& options) {
  const FingerprintOptions checked = resolved(options);
  Fingerprinted<Fingerprint> result{state_of(checked, check_columns(columns, checked)), Backend::cuda};
  result.value.digest = runtime::cuda::hash_on_device(columns, stream, checked, nullptr, result.transfers);
  return result;
}

Fingerprinted<std::vector<Digest>> record_contributions(const RecordBatch& batch,
                                                        const FingerprintOptions& options) {
  const FingerprintOptions checked = resolved(options);
  check_batch(batch, checked);
  Fingerprinted<std::vector<Digest>> result{{}, checked.backend};
  result.value.resize(state_of(checked, batch.offsets.size()).count);
  hash_once(batch, checked, result.transfers, result.value);
  return result;
}

Fingerprinted<std::vector<Digest>> record_contributions(std::span<const DeviceView> columns,
                                                        const Stream& stream,
                                                        const FingerprintOptions& options) {
  const FingerprintOptions checked = resolved(options);
  state_of(checked, check_columns(columns, checked));
  Fingerprinted<std::vector<Digest>> result{{}, Backend::cuda};
  runtime::cuda::hash_on_device(columns, stream, checked, &result.value, result.transfers);
  return result;
}

}  // namespace warpsmith
