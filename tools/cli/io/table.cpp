#include "tools/cli/io/table.h"

#include <algorithm>
#include <atomic>

#include "base/fail.h"
#include "tools/cli/io/npy.h"
#include "tools/cli/io/parallel.h"
#include "tools/cli/io/row.h"

namespace warpsmith::cli::io {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 20;
constexpr std::size_t block_size = 4 * longest_line;
constexpr std::size_t sample_size = std::size_t{1} << 17;

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

Point point_at(const Points& points, std::size_t index) {
  const auto& [x, y, z, t] = points.columns;
  return {x[index], y[index], z[index], t[index]};
}

/// The first whole lines of the input.
std::string_view sample_of(Input& input) {
  const std::string_view text = input.peek(block_size);
  if (text.substr(0, sample_size).find('\0') != std::string_view::npos) {
    fail("{} is neither text nor .npy", input.name());
  }
  if (input.exhausted() && text.size() <= sample_size) return text;
  const char newline = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  const std::size_t end = std::min(text.find(newline, sample_size), text.size());
  const std::size_t previous = text.rfind(newline, std::min(sample_size, end - 1));
  const std::size_t begin = previous == std::string_view::npos ? 0 : previous + 1;
  if (end - begin > longest_line) {
    fail("{}, line {}: the line is longer than 1 MiB", input.name(),
         std::ranges::count(text.substr(0, begin), newline) + 1);
  }
  return text.substr(0, end + 1);
}

class TableReader final : public PointReader {
 public:
  TableReader(std::unique_ptr<Input> input, const ReadOptions& options)
      : input_(std::move(input)),
        marked_(!input_->interactive() && input_->decode_text()),
        format_(find_layout(sample_of(*input_), input_->name(), options), options, input_->name()),
        read_ahead_(input_->interactive()) {}

  int dimensions() const override { return static_cast<int>(format_.layout().columns.size()); }
  bool finished() const override { return finished_; }
  bool has_compass_names() const override { return format_.layout().compass_names; }
  bool is_npy() const override { return false; }
  const Input& input() const override { return *input_; }

  bool read(Points& points) override {
    if (!cut_rows()) return false;
    std::atomic<bool> only_points = true;
    point_of_row_.resize(rows_.size());
    for_parts(rows_.size(), [&](std::size_t begin, std::size_t end) {
      const int columns = dimensions();
      Point point;
      for (std::size_t index = begin; index < end; ++index) {
        format_.parse(rows_[index], point);
        for (int axis = 0; axis < columns; ++axis) points.columns[axis][index] = point[axis];
        point_of_row_[index] = index;
        if (rows_[index].kind != Row::Kind::point) only_points.store(false, std::memory_order_relaxed);
      }
    });
    points.count = rows_.size();
    if (!only_points) close_gaps(points);
    return true;
  }

  std::string locate(std::size_t index) const override {
    const auto row = std::ranges::upper_bound(point_of_row_, index) - point_of_row_.begin() - 1;
    return fmt::format("line {}", rows_[row].line);
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes;
    if (const std::size_t line = format_.layout().title_line) {
      notes.push_back(
          fmt::format("the text down to line {} holds no coordinates and was taken for a title", line));
    }
    if (half_empty_rows_ > 0) {
      notes.push_back(fmt::format("rows with only one of x and y now have neither: {}, the first on line {}",
                                  half_empty_rows_, first_half_empty_line_));
    }
    return notes;
  }

  std::unique_ptr<PointWriter> writer(Output& output, const WriteOptions& options) const override {
    const Layout& layout = format_.layout();
    if (!options.names.empty() && (options.npy || layout.header.empty() || is_comment(layout.header))) {
      fail("--rename needs a table with a header");
    }
    if (options.npy) return write_npy(output, options.dimensions);
    // Excel needs the mark to see that a file is UTF-8; ASCII and other programs do better without it.
    if (marked_ && output.is_regular_file() && !is_ascii(input_->peek(0))) output.write("\uFEFF");
    return std::make_unique<Writer>(*this, output, options);
  }

 private:
  class Writer final : public PointWriter {
   public:
    Writer(const TableReader& reader, Output& output, WriteOptions options)
        : reader_(reader), output_(output), options_(std::move(options)) {}

    void write(const Points& before, const Points& after) override {
      const bool add_z = options_.dimensions > reader_.dimensions();
      write_parts(output_, reader_.rows_.size(), [&](std::size_t begin, std::size_t end, std::string& text) {
        std::size_t size = 0;
        const auto room_for = [&](std::size_t bytes) {
          if (size + bytes > text.size()) text.resize(std::max(size + bytes, text.size() * 3 / 2));
          return text.data() + size;
        };
        const auto append = [&](std::string_view bytes) {
          size += bytes.copy(room_for(bytes.size()), bytes.size());
        };
        for (std::size_t index = begin; index < end; ++index) {
          const Row& row = reader_.rows_[index];
          if (row.has_point()) {
            const std::size_t point = reader_.point_of_row_[index];
            char* const start = room_for(row.text.size() + RowFormat::growth);
            size +=
                reader_.format_.write(start, row, point_at(before, point), point_at(after, point), add_z) -
                start;
          } else if (row.kind == Row::Kind::header) {
            append(reader_.format_.write_header(row, options_));
          } else {
            append(row.text);
          }
        }
        text.resize(size);
      });
    }

   private:
    const TableReader& reader_;
    Output& output_;
    WriteOptions options_;
  };

  /// Moves the points up over the rows that have none.
  void close_gaps(Points& points) {
    points.count = 0;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const Row& row = rows_[index];
      point_of_row_[index] = points.count;
      if (!row.has_point()) continue;
      if (row.kind == Row::Kind::half_empty && half_empty_rows_++ == 0) first_half_empty_line_ = row.line;
      for (std::vector<double>& column : points.columns) column[points.count] = column[index];
      ++points.count;
    }
  }

  /// Finds the next records. Their text stays valid until the next call.
  bool cut_rows() {
    rows_.clear();
    while (rows_.empty() && !finished_) {
      // What a person has typed so far is answered before waiting for more.
      const std::string_view block = input_->peek(std::exchange(read_ahead_, false) ? 0 : block_size);
      const bool quotes = block.find('"') != std::string_view::npos;
      std::string_view rest = block;
      while (!rest.empty() && rows_.size() < batch_size) {
        const Record record = next_record(rest, format_.layout().dialect, quotes);
        const bool too_long = record.text.size() > longest_line && record.content().size() > longest_line;
        if (record.open_quote && (too_long || input_->exhausted())) {
          format_.refuse(line_, "a quotation mark opens a cell and none closes it");
        }
        if (too_long) format_.refuse(line_, "the line is longer than 1 MiB");
        if (!record.complete && !input_->exhausted()) break;
        rows_.emplace_back().text = record.text;
        rows_.back().line = line_;
        line_ += record.lines;
        rest.remove_prefix(record.text.size());
      }
      input_->consume(block.size() - rest.size());
      finished_ = rest.empty() && input_->exhausted();
    }
    return !rows_.empty();
  }

  std::unique_ptr<Input> input_;
  bool marked_;
  RowFormat format_;
  bool read_ahead_, finished_ = false;
  std::vector<Row> rows_;
  /// The number of points above each row of the batch.
  std::vector<std::uint32_t> point_of_row_;
  std::uint64_t line_ = 1, half_empty_rows_ = 0, first_half_empty_line_ = 0;
};

class RowWriter final : public PointWriter {
 public:
  RowWriter(Output& output, int dimensions, char separator)
      : output_(output), dimensions_(dimensions), separator_(separator) {}

  void write(const Points& /*before*/, const Points& after) override {
    write_parts(output_, after.count, [&](std::size_t begin, std::size_t end, std::string& text) {
      text.resize((end - begin) * dimensions_ * (longest_number + 1));
      char* next = text.data();
      for (std::size_t index = begin; index < end; ++index) {
        for (int axis = 0; axis < dimensions_; ++axis) {
          next = write_number(next, after.columns[axis][index]);
          *next++ = axis + 1 < dimensions_ ? separator_ : '\n';
        }
      }
      text.resize(next - text.data());
    });
  }

 private:
  Output& output_;
  int dimensions_;
  char separator_;
};

}  // namespace

std::unique_ptr<PointReader> read_table(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<TableReader>(std::move(input), options);
}

std::unique_ptr<PointWriter> write_rows(Output& output, int dimensions, char separator) {
  return std::make_unique<RowWriter>(output, dimensions, separator);
}

}  // namespace warpsmith::cli::io
