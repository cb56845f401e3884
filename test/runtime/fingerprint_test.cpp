// Fingerprints on the host, and their kernels as far as ptxas can judge them.
#include "runtime/fingerprint/host.h"
#include "runtime/fingerprint/kernels.h"
#include "test/support/fingerprint_cases.h"
#include "test/support/refusal.h"

namespace warpsmith::test {
namespace {

constexpr std::uint64_t ones = ~std::uint64_t{0};

TEST(Fingerprint, RecordsEqualHashlibAcrossBlockBoundaries) {
  const Records records = Records::of_all_lengths(300);
  for (FingerprintOptions options : all_kinds(Backend::reference, 300)) {
    const Expected expected = by_hashlib(records, options);
    check_batches(records, options, expected);
    options.backend = Backend::cpu;
    check_batches(records, options, expected);
  }
}

TEST(Fingerprint, RowsEqualHashlibOnAnyNumberOfThreads) {
  check_host_rows(100, 2, {});
  check_host_rows(9001, 2, {.ordered = true, .start = 5, .backend = Backend::cpu});
  check_host_rows(5000, 3, {.logical = true, .backend = Backend::cpu, .threads = 1});
  check_host_rows(1, 4, {.backend = Backend::cpu});
}

TEST(Fingerprint, AutomaticIsTheCpuAndNothingHashesToZero) {
  const auto result = fingerprint(RecordBatch{}, {.backend = Backend::automatic});
  EXPECT_EQ(result.backend, Backend::cpu);
  EXPECT_EQ(result.value, Fingerprint{});
  EXPECT_EQ(result.transfers, TransferCounts{});
}

TEST(Fingerprint, ThePartsOfAnyCutMergeInEitherOrder) {
  const Records records = Records::of_all_lengths(20);
  for (const bool ordered : {false, true}) {
    const Fingerprint whole = by_hashlib(records, {.ordered = ordered}).all;
    for (std::size_t cut = 0; cut <= 20; ++cut) {
      const Fingerprint head = fingerprint(records.batch(0, cut), {.ordered = ordered}).value;
      const Fingerprint tail =
          fingerprint(records.batch(cut), {.ordered = ordered, .start = ordered ? cut : 0}).value;
      EXPECT_EQ(merge(head, tail), whole);
      EXPECT_EQ(merge(tail, head), whole);
    }
  }
}

TEST(Fingerprint, ACarryCrossesEveryLimb) {
  const auto sum = [](const Digest& a, const Digest& b) {
    return to_hex(merge({.count = 1, .digest = a}, {.count = 1, .digest = b}).digest);
  };
  EXPECT_EQ(sum({ones, ones, ones, 0}, {1}), "0000000000000001" + std::string(48, '0'));
  EXPECT_EQ(sum({ones, ones, ones, ones}, {1}), std::string(64, '0'));
  EXPECT_EQ(sum({ones, ones, ones, ones}, {ones, ones, ones, ones}), std::string(63, 'f') + "e");
}

TEST(Fingerprint, StatesThatDoNotFitAreNotMerged) {
  EXPECT_REFUSED("unordered", merge({.ordered = true}, {}));
  EXPECT_REFUSED("strict", merge({.logical = true}, {}));
  EXPECT_REFUSED("0 to 1 and 3 to 3", merge({true, false, 0, 2}, {true, false, 3, 1}));
  EXPECT_REFUSED("adjacent", merge({true, false, 0, 2}, {true, false, 1, 2}));
  EXPECT_REFUSED("adjacent", merge({true, false, ones, 1}, {true, false, 0, 1}));
  EXPECT_REFUSED("cannot count", merge({.count = ones}, {.count = 1}));
  EXPECT_REFUSED("64 hexadecimal", parse_digest(std::string(63, '0') + "g"));
}

TEST(Fingerprint, BadInputIsRefusedBeforeAnyBackEndIsAsked) {
  const std::vector<std::uint64_t> two{0, 1}, one{0}, huge{ones, ones};
  const auto hash = [&](const RecordBatch& batch, FingerprintOptions options = {}) {
    options.backend = Backend::cuda;
    fingerprint(batch, options);
  };
  EXPECT_REFUSED("2 offsets but 1 lengths", hash({two, two, one}));
  EXPECT_REFUSED("record 1 has 1 words from word 1", hash({one, two, two}));
  EXPECT_REFUSED("record 0", hash({two, two, huge}));
  EXPECT_REFUSED("record 0", hash({two, huge, two}));
  EXPECT_REFUSED("max_words is 1", hash({two, one, one}, {.max_words = 1}));
  EXPECT_REFUSED("max_records is 1", hash({two, two, two}, {.max_records = 1}));
  EXPECT_REFUSED("must be positive", hash({}, {.max_words = 0}));
  EXPECT_REFUSED("last position", hash({two, two, two}, {.ordered = true, .start = ones}));
  EXPECT_REFUSED("only an ordered", hash({}, {.start = 1}));
  for (const int threads : {0, 3, 512})
    EXPECT_REFUSED("power of two", hash({}, {.threads_per_block = threads}));

  const std::vector<double> x(2), y(3);
  EXPECT_REFUSED("y has length 3", fingerprint(Coordinates<const double>{x, y}));
  const std::array columns{DeviceView(two.data(), 2), DeviceView(one.data(), 1)};
  EXPECT_REFUSED("column 1 has length 1", fingerprint(columns, Stream()));
  EXPECT_REFUSED("column 0 is uint64", fingerprint(columns, Stream(), {.logical = true}));
  EXPECT_REFUSED("1 to 32", fingerprint(std::span(columns).first(0), Stream()));
}

TEST(Fingerprint, KernelsAssembleWithoutSpills) {
  using namespace runtime::hashing;
  const std::array types{ElementType::f64, ElementType::i8, ElementType::u16, ElementType::i32};
  const std::vector<std::pair<const char*, std::string>> kernels{
      {"sm_75", sum_ptx(Target::parse("sm_75"))},
      {"sm_90", rows_ptx(Target::parse("sm_90"), {.ordered = true}, types)},
      {"sm_120", records_ptx(Target::parse("sm_120"), {.ordered = true, .logical = true})}};
  for (const auto& [target, ptx] : kernels) {
    const ProcessResult result = assemble(ptx, target);
    EXPECT_EQ(result.status, 0) << result.output;
    EXPECT_NE(result.output.find(" 0 bytes spill stores"), std::string::npos) << result.output;
    EXPECT_NE(result.output.find("8192 bytes smem"), std::string::npos) << result.output;
    EXPECT_NE(ptx.find("addc.cc"), std::string::npos);
  }
}

}  // namespace
}  // namespace warpsmith::test
