// Records with their fingerprints by Python's hashlib, and the checks that every back end must pass.
#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "base/files.h"
#include "test/support/environment.h"
#include "warpsmith/fingerprint.h"

namespace warpsmith::test {

/// Random bits, among them both zeros, both infinities, the least subnormal, and quiet and signalling NaNs.
inline std::vector<std::uint64_t> awkward_words(std::size_t count) {
  constexpr std::array<std::uint64_t, 8> special{
      0, 0x8000000000000000, 0x7ff0000000000000, 0xfff0000000000000,
      1, 0x7ff8000000000000, 0x7ff0000000000001, 0xffffffffffffffff};
  std::mt19937_64 random(count);
  std::vector<std::uint64_t> words(count);
  for (std::uint64_t& word : words) word = random() % 4 == 0 ? special[random() % special.size()] : random();
  return words;
}

struct Records {
  std::vector<std::uint64_t> words, offsets, lengths;

  /// Overlapping records of every length up to 50 words, which ends a message on both sides of three blocks.
  static Records of_all_lengths(std::size_t count) {
    Records records{awkward_words(1000)};
    for (std::size_t i = 0; i < count; ++i) {
      records.offsets.push_back(i * 37 % 950);
      records.lengths.push_back(i % 51);
    }
    return records;
  }

  static Records of_rows(const std::vector<std::vector<std::uint64_t>>& columns) {
    Records records;
    for (std::size_t row = 0; row < columns[0].size(); ++row) {
      records.offsets.push_back(records.words.size());
      records.lengths.push_back(columns.size());
      for (const auto& column : columns) records.words.push_back(column[row]);
    }
    return records;
  }

  RecordBatch batch(std::size_t first = 0, std::size_t count = std::dynamic_extent) const {
    return {words, std::span(offsets).subspan(first, count), std::span(lengths).subspan(first, count)};
  }
};

struct Expected {
  std::vector<Digest> each;
  Fingerprint all;
};

inline Expected by_hashlib(const Records& records, const FingerprintOptions& options) {
  std::string text;
  for (std::size_t i = 0; i < records.offsets.size(); ++i) {
    for (const std::uint64_t word :
         std::span(records.words).subspan(records.offsets[i], records.lengths[i])) {
      text += fmt::format("{:x} ", word);
    }
    text += '\n';
  }
  const ScratchFolder folder;
  write_file_atomically(folder / "records", text);
  const ProcessResult result = run_shell(
      fmt::format("python3 -S '{}' {:d} {:d} {} < '{}'", source_path("test/support/fingerprint_oracle.py"),
                  options.ordered, options.logical, options.start, folder / "records"));
  if (result.status != 0) throw std::runtime_error(result.output);
  Expected expected;
  for (std::size_t at = 0; at < result.output.size(); at += 65) {
    expected.each.push_back(parse_digest(result.output.substr(at, 64)));
  }
  expected.all = {options.ordered, options.logical, options.start, records.offsets.size(),
                  expected.each.back()};
  expected.each.pop_back();
  return expected;
}

/// The four kinds of fingerprint. The ordered logical one has `count` records end at the last position.
inline std::vector<FingerprintOptions> all_kinds(Backend backend, std::size_t count) {
  return {{false, false, 0, backend},
          {false, true, 0, backend},
          {true, false, 0, backend},
          {true, true, -count, backend}};
}

inline void check_batches(const Records& records, const FingerprintOptions& options,
                          const Expected& expected) {
  SCOPED_TRACE(fmt::format("ordered {}, logical {}, {} threads a block", options.ordered, options.logical,
                           options.threads_per_block));
  EXPECT_TRUE(record_contributions(records.batch(), options).value == expected.each);
  EXPECT_EQ(fingerprint(records.batch(), options).value, expected.all);

  // In batches of 0, 1, 2, … records.
  std::size_t done = 0, size = 0;
  const auto next = [&]() -> std::optional<RecordBatch> {
    if (done == records.offsets.size()) return {};
    const std::size_t count = std::min(size++, records.offsets.size() - done);
    return records.batch(std::exchange(done, done + count), count);
  };
  EXPECT_EQ(fingerprint_batches(next, options).value, expected.all);
}

inline void check_host_rows(std::size_t count, std::size_t dimensions, const FingerprintOptions& options) {
  std::vector<std::vector<std::uint64_t>> words;
  std::array<std::vector<double>, 4> columns;
  for (std::size_t i = 0; i < dimensions; ++i) {
    words.push_back(awkward_words(count + i));
    words[i].resize(count);
    for (const std::uint64_t word : words[i]) columns[i].push_back(std::bit_cast<double>(word));
  }
  EXPECT_EQ(fingerprint({columns[0], columns[1], columns[2], columns[3]}, options).value,
            by_hashlib(Records::of_rows(words), options).all)
      << dimensions << " columns, ordered " << options.ordered << ", logical " << options.logical;
}

}  // namespace warpsmith::test
