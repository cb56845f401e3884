// Fingerprints on a real GPU, against hashlib.
#include <algorithm>

#include "runtime/fingerprint/device_hasher.h"
#include "test/support/fingerprint_cases.h"
#include "warpsmith/profiling.h"

namespace warpsmith::test {
namespace {

constexpr std::uint64_t ones = ~std::uint64_t{0};

TEST(DeviceFingerprint, RecordsEqualHashlibInEveryThreadShape) {
  const Records records = Records::of_all_lengths(600);
  for (FingerprintOptions options : all_kinds(Backend::cuda, 600)) {
    const Expected expected = by_hashlib(records, options);
    for (const int threads : {1, 2, 32, 256}) {
      options.threads_per_block = threads;
      check_batches(records, options, expected);
    }
  }
}

TEST(DeviceFingerprint, HostRowsEqualHashlib) {
  std::size_t dimensions = 0;
  for (const FingerprintOptions& options : all_kinds(Backend::cuda, 5001)) {
    check_host_rows(5001, 2 + dimensions++ % 3, options);
  }
}

TEST(DeviceFingerprint, TheTreeCarriesThroughEveryLimb) {
  TransferCounts transfers;
  runtime::cuda::DeviceHasher hasher({}, transfers);
  for (const int threads : {1, 2, 32, 256}) {
    for (const std::size_t count : {1, 3, 255, 256, 257, 65536}) {
      // count × (2^256 − 1) is −count.
      std::vector<Digest> values(count, Digest{ones, ones, ones, ones});
      EXPECT_EQ(hasher.sum(values, threads), (Digest{-count, ones, ones, ones}))
          << count << " by " << threads;
      values.push_back({count});
      EXPECT_EQ(hasher.sum(values, threads), Digest{}) << count << " by " << threads;
    }
  }
}

TEST(DeviceFingerprint, ColumnsOfEveryTypeEqualHashlib) {
  std::vector<DeviceView> columns;
  std::vector<std::vector<std::uint64_t>> words;
  const auto add = [&]<class Number>(Number) {
    std::vector<Number> values;
    for (const std::uint64_t word : awkward_words(1000 + columns.size()))
      values.push_back(static_cast<Number>(word));
    columns.push_back(DeviceBuffer::from(values).template view<Number>().subview(1, 999));
    words.emplace_back(values.begin() + 1, values.begin() + 1000);
  };
  // Twice over, which takes a row into a second block.
  for (int round = 0; round < 2; ++round) {
    std::apply([&](auto... zeros) { (add(zeros), ...); },
               std::tuple<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                          std::uint32_t, std::uint64_t>());
  }
  const OwnedStream stream;
  const FingerprintOptions options{.ordered = true, .start = 1ULL << 40};
  const Expected expected = by_hashlib(Records::of_rows(words), options);
  const auto result = fingerprint(columns, stream, options);
  EXPECT_EQ(result.value, expected.all);
  EXPECT_EQ(result.transfers.host_to_device_bytes, 0);
  EXPECT_EQ(result.transfers.device_to_host_bytes, 32);
  EXPECT_TRUE(record_contributions(columns, stream, options).value == expected.each);
}

TEST(DeviceFingerprint, MillionsOfPointsAgreeOnTheDeviceAndTheHost) {
  std::vector<double> x(2'500'001), y(x.size());
  std::ranges::transform(awkward_words(x.size()), x.begin(),
                         [](auto word) { return std::bit_cast<double>(word); });
  std::ranges::reverse_copy(x, y.begin());
  const std::array columns{DeviceBuffer::from(x).view(), DeviceBuffer::from(y).view()};
  FingerprintOptions options{.ordered = true, .logical = true};
  const Fingerprint expected = fingerprint(Coordinates<const double>{x, y}, options).value;
  EXPECT_EQ(fingerprint(columns, Stream(), options).value, expected);
  options.backend = Backend::cuda;
  EXPECT_EQ(fingerprint(Coordinates<const double>{x, y}, options).value, expected);
}

}  // namespace
}  // namespace warpsmith::test
