// Text tables: CSV, TSV and blank-separated rows.
#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "tools/cli/io/formats.h"
#include "tools/cli/io/row.h"

namespace warpsmith::cli::io {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 20;
constexpr std::size_t block_size = 4 * longest_line;
constexpr std::size_t sample_size = std::size_t{1} << 17;

/// In the order of Row::Remark.
constexpr std::array<std::string_view, 6> remarks = {
    "",
    "comments or quoted cells that look like rows were copied as text",
    "rows with only one of x and y now have neither",
    "rows with S or W beside a positive coordinate were taken as they stand",
    "rows without a height were transformed at height 0",
    "rows without a time were transformed without one"};

Point point_at(const Points& points, std::size_t index) {
  const auto& [x, y, z, t] = points.columns;
  return {x[index], y[index], z[index], t[index]};
}

class Table final : public PointFile {
 public:
  Table(std::unique_ptr<Input> input, const ReadOptions& options)
      : PointFile(std::move(input)), format_(layout_of_first_lines(options), options) {
    columns_ = format_.layout().columns;
  }

  bool is_npy() const override { return false; }

  bool read(Points& points) override {
    if (!cut_rows()) return false;
    std::atomic<bool> only_points = true;
    point_of_row_.resize(rows_.size());
    std::vector<std::string> errors((rows_.size() + part_size - 1) / part_size);
    parallel_for(errors.size(), 0, [&](std::size_t part) {
      const int axes = has(3) ? 4 : dimensions();
      Point point = {};
      std::size_t index = part * part_size;
      try {
        for (const std::size_t end = std::min(rows_.size(), index + part_size); index < end; ++index) {
          format_.parse(rows_[index], point);
          for (int axis = 0; axis < axes; ++axis) points.columns[axis][index] = point[axis];
          point_of_row_[index] = index;
          if (!rows_[index].has_point() || rows_[index].remark != Row::Remark::none) only_points = false;
        }
      } catch (const InvalidInput& error) {
        errors[part] = message(rows_[index].line, error.what());
      }
    });
    for (const std::string& error : errors) {
      if (!error.empty()) throw InvalidInput(error);
    }
    points.count = rows_.size();
    if (!only_points) close_gaps(points);
    return true;
  }

  std::string locate(std::size_t index) const override {
    const auto row = std::ranges::upper_bound(point_of_row_, index) - point_of_row_.begin() - 1;
    return fmt::format("line {}", rows_[row].line);
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes = format_.layout().notes;
    for (const auto& [remark, tally] : tallies_) {
      notes.push_back(fmt::format("{}: {}, the first on line {}", remarks[static_cast<int>(remark)],
                                  tally.rows, tally.first_line));
    }
    return notes;
  }

  void write_head() override {
    const std::string& header = format_.layout().header;
    if (!options_.names.empty() && (options_.npy || header.empty() || is_comment(header))) {
      fail("--rename needs a table with a header");
    }
    if (options_.npy) {
      if (!output_->is_regular_file()) fail("text can become .npy only in a file: give -o NAME.npy");
      return output_->write(npy_header({0, width()}));
    }
    // Excel needs the mark to see that a file is UTF-8; ASCII and other programs do better without it.
    const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
    if (marked_ && output_->is_regular_file() && !std::ranges::all_of(input_->peek(0), is_ascii)) {
      output_->write(byte_order_mark);
    }
  }

  void write(const Points& before, const Points& after) override {
    points_written_ += after.count;
    if (options_.npy) return write_npy(before, after);
    std::size_t growth = RowFormat::growth;
    for (const std::string& name : options_.names) growth += 2 * name.size();
    output_->write_rows(rows_.size(), [&](std::size_t begin, std::size_t end, std::string& text) {
      std::size_t size = 0;
      for (std::size_t index = begin; index < end; ++index) {
        const std::size_t point = point_of_row_[index];
        const std::size_t room = size + rows_[index].text.size() + growth;
        if (room > text.size()) text.resize(room * 3 / 2);
        size = format_.write(&text[size], rows_[index], point_at(before, point), point_at(after, point),
                             options_) -
               text.data();
      }
      text.resize(size);
    });
  }

  void finish_writing() override {
    if (options_.npy) output_->overwrite_start(npy_header({points_written_, width()}));
  }

 private:
  struct Tally {
    std::uint64_t first_line, rows = 0;
  };

  std::size_t width() const { return dimensions() + options_.add_z; }
  std::string message(std::uint64_t line, std::string_view reason) const {
    return fmt::format("{}, line {}: {}", input_->name(), line, reason);
  }

  /// A missing z or t becomes NaN, and a row without a point keeps those that it has.
  void write_npy(const Points& before, const Points& after) {
    const std::string_view bytes = scatter(after, {0, 1, 2, 3}, width(), values_);
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const Row& row = rows_[index];
      const std::size_t point = point_of_row_[index];
      for (int axis = 2; row.has_point() && axis < dimensions(); ++axis) {
        double& value = values_[point * width() + axis];
        if (row.kind == Row::Kind::missing) value = before.columns[axis][point];
        if (row.places[axis].missing) value = NAN;
      }
    }
    output_->write(bytes);
  }

  Layout layout_of_first_lines(const ReadOptions& options) {
    std::string_view text = input_->peek(block_size);
    if (text.substr(0, sample_size).find('\0') < sample_size)
      fail("{} is neither text nor .npy", input_->name());
    text = text.substr(0, text.find_first_of("\r\n", sample_size));
    std::uint64_t line = std::ranges::count(text, '\n') + 1;
    try {
      if (text.size() > sample_size + longest_line) fail("the line is longer than 1 MiB");
      line = 1;
      return find_layout(text, options, line);
    } catch (const InvalidInput& error) {
      throw InvalidInput(message(line, error.what()));
    }
  }

  /// Moves the points up over the rows that have none, and counts the remarks.
  void close_gaps(Points& points) {
    points.count = 0;
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const Row& row = rows_[index];
      point_of_row_[index] = points.count;
      if (row.remark != Row::Remark::none) ++tallies_.emplace(row.remark, Tally{row.line}).first->second.rows;
      if (!row.has_point()) continue;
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
        const bool too_long =
            record.text.size() > longest_line && content_of(record.text).size() > longest_line;
        if (record.open_quote && (too_long || input_->exhausted())) {
          throw InvalidInput(message(line_, "a quotation mark opens a cell and none closes it"));
        }
        if (too_long) throw InvalidInput(message(line_, "the line is longer than 1 MiB"));
        if (!record.complete && !input_->exhausted()) break;
        rows_.emplace_back(record.text, line_, record.lines > 1);
        line_ += record.lines;
        rest.remove_prefix(record.text.size());
      }
      input_->consume(block.size() - rest.size());
      finished_ = rest.empty() && input_->exhausted();
    }
    return !rows_.empty();
  }

  bool marked_ = !input_->interactive() && input_->decode_text(), read_ahead_ = input_->interactive();
  RowFormat format_;
  std::vector<double> values_;
  std::vector<Row> rows_;
  /// The number of points above each row of the batch.
  std::vector<std::uint32_t> point_of_row_;
  std::uint64_t line_ = 1, points_written_ = 0;
  std::map<Row::Remark, Tally> tallies_;
};

}  // namespace

std::unique_ptr<PointFile> read_table(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<Table>(std::move(input), options);
}

}  // namespace warpsmith::cli::io
