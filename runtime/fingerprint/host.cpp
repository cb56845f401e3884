#include "runtime/fingerprint/host.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/parallel.h"
#include "runtime/executor/program.h"
#include "runtime/fingerprint/blake2b.h"

namespace warpsmith::runtime::hashing {
namespace {

struct Scalar {
  using Word = std::uint64_t;
  static Word constant(std::uint64_t value) { return value; }
  static Word rotate_right(Word word, int bits) { return std::rotr(word, bits); }
  static Word select(bool condition, Word yes, Word no) { return condition ? yes : no; }
};

struct Traced {
  using Word = emit::Word;
  static Word constant(std::uint64_t value) { return value; }
  static Word rotate_right(const Word& word, int bits) { return emit::rotate_right(word, bits); }
};

std::size_t record_count(const HostRows& rows) { return rows.count; }
std::size_t record_length(const HostRows& rows, std::size_t /*record*/) { return rows.columns.size(); }
std::uint64_t record_word(const HostRows& rows, std::size_t record, std::size_t index) {
  std::uint64_t word = 0;
  std::memcpy(&word, rows.columns[index] + record * sizeof word, sizeof word);
  return word;
}

std::size_t record_count(const RecordBatch& batch) { return batch.offsets.size(); }
std::size_t record_length(const RecordBatch& batch, std::size_t record) { return batch.lengths[record]; }
std::uint64_t record_word(const RecordBatch& batch, std::size_t record, std::size_t index) {
  return batch.words[batch.offsets[record] + index];
}

/// The framed messages of some records, block by block.
template <class Records>
struct Messages {
  const Records& records;
  Framing framing;
  std::uint64_t start;

  std::size_t words(std::size_t record) const {
    return framing.prefix_words() + record_length(records, record);
  }

  /// Gives `put(index, word)` the block that begins at word `first`, without padding. Returns where it ends.
  template <class Put>
  std::size_t block(std::size_t record, std::size_t first, const Put& put) const {
    const std::size_t end = std::min(words(record), first + block_words), prefix = framing.prefix_words();
    if (first == 0) put(0, framing.header());
    if (first == 0 && framing.ordered) put(1, start + record);
    for (std::size_t i = std::max(first, prefix); i < end; ++i) {
      put(i - first, framing.canonical(Scalar{}, record_word(records, record, i - prefix)));
    }
    return end;
  }
};

template <class Records>
Digest hash_one(const Messages<Records>& messages, std::size_t record) {
  State<Scalar> state = initial_state;
  const std::size_t words = messages.words(record);
  for (std::size_t done = 0; done < words;) {
    Block<Scalar> block{};
    done = messages.block(record, done, [&](std::size_t i, std::uint64_t word) { block[i] = word; });
    compress(Scalar{}, state, block, 8 * done, done == words ? all_ones : 0);
  }
  return {state[0], state[1], state[2], state[3]};
}

/// Compresses one block of each of many records at once. The kernel's columns are doubles that only carry
/// bits.
class Lanes {
 public:
  static constexpr std::size_t width = 128;

  static const Program& program() {
    static const auto* const traced = new Program(emit::trace(column_count, trace_compress));
    return *traced;
  }

  Lanes() : storage_(column_count * pitch) {
    for (std::size_t i = 0; i < column_count; ++i) columns_[i] = storage_.data() + i * pitch;
    for (std::size_t i = 0; i < arguments_.size(); ++i)
      arguments_[i] = Column::of(columns_[i % column_count]);
  }

  /// Hashes up to `width` records, and gives each to `finish(record, contribution)`.
  template <class Records, class Finish>
  void hash(const Messages<Records>& messages, std::size_t first, std::size_t count, const Finish& finish) {
    std::array<std::size_t, width> records;
    std::iota(records.begin(), records.end(), first);
    for (std::size_t i = 0; i < 8; ++i)
      std::fill_n(columns_[i], count, std::bit_cast<double>(initial_state[i]));

    for (std::size_t done = 0; count > 0; done += block_words) {
      for (std::size_t i = 0; i < block_words; ++i) std::fill_n(columns_[block_column + i], count, 0.0);
      for (std::size_t lane = 0; lane < count; ++lane) {
        const std::size_t end = messages.block(records[lane], done, [&](std::size_t i, std::uint64_t word) {
          set(block_column + i, lane, word);
        });
        set(bytes_column, lane, 8 * end);
        set(last_column, lane, end == messages.words(records[lane]) ? all_ones : 0);
      }
      code_.run(program().body().parameters, arguments_, count, 1);

      // The records that have more blocks move to the front.
      std::size_t kept = 0;
      for (std::size_t lane = 0; lane < count; ++lane) {
        if (get(last_column, lane) != 0) {
          finish(records[lane], Digest{get(0, lane), get(1, lane), get(2, lane), get(3, lane)});
          continue;
        }
        for (std::size_t i = 0; i < 8; ++i) set(i, kept, get(i, lane));
        records[kept++] = records[lane];
      }
      count = kept;
    }
  }

 private:
  // The state comes first, and is also the output.
  static constexpr std::size_t block_column = 8, bytes_column = 24, last_column = 25, column_count = 26;
  /// No power of two, or all columns would compete for the same cache sets.
  static constexpr std::size_t pitch = width + 8;

  static std::vector<emit::Real> trace_compress(std::span<const emit::Real> columns) {
    State<Traced> state;
    Block<Traced> block;
    std::ranges::transform(columns.first(state.size()), state.begin(), emit::to_bits);
    std::ranges::transform(columns.subspan(block_column, block.size()), block.begin(), emit::to_bits);
    compress(Traced{}, state, block, to_bits(columns[bytes_column]), to_bits(columns[last_column]));
    std::vector<emit::Real> result(state.size());
    std::ranges::transform(state, result.begin(), emit::from_bits);
    return result;
  }

  std::uint64_t get(std::size_t column, std::size_t lane) const {
    return std::bit_cast<std::uint64_t>(columns_[column][lane]);
  }
  void set(std::size_t column, std::size_t lane, std::uint64_t word) {
    columns_[column][lane] = std::bit_cast<double>(word);
  }

  const emit::HostCode& code_ = program().host_code();
  std::vector<double> storage_;
  std::array<double*, column_count> columns_;
  std::array<Column, column_count + 8> arguments_;
};

template <class Records>
Digest hash_all(const Records& records, const FingerprintOptions& options, std::span<Digest> each) {
  constexpr std::size_t task_records = 32 * Lanes::width;
  const Messages<Records> messages{records, {options.ordered, options.logical}, options.start};
  const bool reference = options.backend == Backend::reference;
  const std::size_t count = record_count(records);
  std::vector<Digest> sums((count + task_records - 1) / task_records);
  parallel_for(sums.size(), reference ? 1 : options.threads, [&](std::size_t task) {
    const std::size_t first = task * task_records, end = std::min(count, first + task_records);
    Digest sum{};
    const auto finish = [&](std::size_t record, const Digest& contribution) {
      sum = add(sum, contribution);
      if (!each.empty()) each[record] = contribution;
    };
    if (reference) {
      for (std::size_t i = first; i < end; ++i) finish(i, hash_one(messages, i));
    } else {
      Lanes lanes;
      for (std::size_t i = first; i < end; i += Lanes::width) {
        lanes.hash(messages, i, std::min(Lanes::width, end - i), finish);
      }
    }
    sums[task] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), Digest{}, add);
}

}  // namespace

Digest add(const Digest& a, const Digest& b) {
  Digest sum;
  unsigned __int128 column = 0;
  for (std::size_t i = 0; i < sum.size(); ++i) {
    column = (column >> 64) + a[i] + b[i];
    sum[i] = static_cast<std::uint64_t>(column);
  }
  return sum;
}

Digest hash_on_host(const HostRows& rows, const FingerprintOptions& options, std::span<Digest> each) {
  return hash_all(rows, options, each);
}

Digest hash_on_host(const RecordBatch& batch, const FingerprintOptions& options, std::span<Digest> each) {
  return hash_all(batch, options, each);
}

}  // namespace warpsmith::runtime::hashing
