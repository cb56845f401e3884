// Each separator is tried in turn: first for a header that names the coordinates, then for rows of numbers.
#include "tools/cli/io/layout.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "tools/cli/io/names.h"

namespace warpsmith::cli::io {
namespace {

constexpr std::size_t most_rows = 2000;
constexpr std::size_t most_preamble_rows = 200;

struct Separator {
  std::string_view name;
  char character;
};

// Those that are least likely to occur inside a cell come first.
constexpr std::array<Separator, 5> separators = {
    {{"tab", '\t'}, {"semicolon", ';'}, {"pipe", '|'}, {"comma", ','}, {"blank", blank}}};

struct Row {
  std::size_t line, last_line;
  std::string_view content;
  bool comment;
  /// Of a comment, those after its mark.
  std::vector<std::string_view> cells;
};

/// The sample as one separator cuts it, without its empty rows.
struct Reading {
  Dialect dialect;
  std::vector<Row> rows;

  std::optional<Number> number(std::string_view cell, char decimal) const {
    return parse_number(cell, {decimal, dialect.separator == ';'});
  }
  bool is_number(std::string_view cell) const { return number(cell, '.') || number(cell, ','); }
  bool is_number(const Row& row, std::size_t position) const {
    return position < row.cells.size() && is_number(row.cells[position]);
  }
  bool has_point(const Row& row, std::size_t x, std::size_t y) const {
    return !row.comment && is_number(row, x) && is_number(row, y);
  }
  /// The first of two adjacent numbers.
  std::optional<std::size_t> first_pair(const Row& row) const {
    for (std::size_t position = 0; position + 1 < row.cells.size(); ++position) {
      if (has_point(row, position, position + 1)) return position;
    }
    return {};
  }
};

Reading cut(std::string_view sample, const Dialect& dialect) {
  Reading reading = {dialect};
  for (std::size_t line = 1; !sample.empty() && reading.rows.size() < most_rows;) {
    const Record record = next_record(sample, dialect);
    sample.remove_prefix(record.text.size());
    Row row = {line, line + record.lines - 1, record.content(), is_comment(record.text)};
    line += record.lines;
    if (is_empty_row(row.content, dialect.separator)) continue;

    std::string_view content = row.content;
    if (row.comment && dialect.separator == blank) {
      content.remove_prefix(std::min(content.find_first_not_of("#/ \t"), content.size()));
    }
    CellCursor cursor(content, dialect.separator);
    for (Cell cell; cursor.next(cell);) row.cells.push_back(cell.text);
    if (row.comment && !row.cells.empty()) {
      std::string_view& first = row.cells.front();
      first.remove_prefix(std::min(first.find_first_not_of("#/ "), first.size()));
    }
    reading.rows.push_back(std::move(row));
  }
  return reading;
}

class Finder {
 public:
  Finder(std::string_view sample, const std::string& file_name, const ReadOptions& options)
      : file_name_(file_name), options_(options), choice_(options.columns) {
    const bool carriage_returns =
        sample.find('\n') == std::string_view::npos && sample.find('\r') != std::string_view::npos;
    for (const Separator& separator : separators) {
      const bool present =
          separator.character == blank || sample.find(separator.character) != std::string_view::npos;
      if (options.separator == "auto" ? present : options.separator == separator.name) {
        readings_.push_back(cut(sample, {separator.character, carriage_returns ? '\r' : '\n'}));
      }
    }
  }

  Layout find() const {
    for (const Reading& reading : readings_) {
      if (auto layout = by_header(reading)) return with_decimal_mark(reading, std::move(*layout));
    }
    const auto is_data = [](const Row& row) { return !row.comment; };
    for (const Reading& reading : readings_) {
      if (std::ranges::none_of(reading.rows, is_data)) return {.dialect = reading.dialect, .columns = {0, 1}};
    }
    const Row& first = *std::ranges::find_if(readings_.back().rows, is_data);
    if (choice_.has_names()) {
      refuse(first, fmt::format("no header has the columns {}; the file begins {}", excerpt(options_.columns),
                                excerpt(first.content)));
    }

    // The separator that finds numbers soonest wins: any other sees them only inside a label.
    std::optional<Start> best;
    for (const Reading& reading : readings_) {
      const std::optional<Start> start = first_point(reading);
      if (start && (!best || std::pair(start->row->line, start->x) < std::pair(best->row->line, best->x))) {
        best = start;
      }
    }
    if (!best) {
      refuse(first, fmt::format("expected {}, but found {}",
                                choice_.empty() ? "2 to 4 numbers, or a header that names the coordinates"
                                                : "numbers in the columns " + options_.columns,
                                excerpt(first.content)));
    }
    return with_decimal_mark(*best->reading, by_position(*best));
  }

 private:
  /// The first row that holds a point.
  struct Start {
    const Reading* reading;
    const Row* row;
    std::size_t x;
  };

  [[noreturn]] void refuse(const Row& row, const std::string& reason) const {
    fail("{}, line {}: {}", file_name_, row.line, reason);
  }

  std::optional<NamedColumns> names_in(const Row& row) const {
    if (choice_.empty()) return find_coordinate_names(row.cells, options_.heights);
    if (!choice_.has_names()) return {};
    const auto positions = choice_.resolve(row.cells);
    return positions ? std::optional(NamedColumns{*positions}) : std::nullopt;
  }

  static void set_header(Layout& layout, const Row& row) {
    layout.header = row.content;
    layout.header_line = row.line;
    layout.header_cells = row.cells.size();
    layout.preamble_lines = row.last_line;
  }

  /// The last row above the data that names the coordinates. A title may mention them too.
  std::optional<Layout> by_header(const Reading& reading) const {
    const Row* header = nullptr;
    NamedColumns named;
    const Row* data = nullptr;
    for (const Row& row : std::span(reading.rows).first(std::min(reading.rows.size(), most_preamble_rows))) {
      const bool is_data = header && named.ambiguity.empty()
                               ? reading.has_point(row, named.positions[0], named.positions[1])
                               : header && reading.first_pair(row);
      if (is_data) {
        data = &row;
        break;
      }
      if (row.comment && header && !header->comment) continue;
      if (std::optional<NamedColumns> found = names_in(row)) {
        // A row of numbers with labels such as "E" and "N" is no header.
        if (reading.first_pair(row) == 0U) continue;
        header = &row;
        named = std::move(*found);
      }
    }
    if (!header) return {};
    if (header->comment && (!data || data->cells.size() != header->cells.size())) return {};
    if (has_points_above(reading, *header)) return {};
    if (!named.ambiguity.empty()) refuse(*header, named.ambiguity);

    Layout layout = {.dialect = reading.dialect, .columns = named.positions, .compass_names = named.compass};
    set_header(layout, *header);
    // A "z" or "t" column of text, such as a time stamp, is just another column.
    for (std::size_t axis = 2; data && choice_.empty() && axis < layout.columns.size(); ++axis) {
      const std::size_t position = layout.columns[axis];
      if (position >= data->cells.size() || is_missing(data->cells[position])) continue;
      if (!reading.is_number(*data, position)) layout.columns.resize(axis);
    }
    return layout;
  }

  /// Whether a row that begins with two numbers stands above this one, which then cannot be the header.
  static bool has_points_above(const Reading& reading, const Row& row) {
    return std::any_of(reading.rows.data(), &row,
                       [&](const Row& above) { return reading.has_point(above, 0, 1); });
  }

  std::optional<Start> first_point(const Reading& reading) const {
    const std::vector<std::size_t> chosen = *choice_.resolve({});
    for (const Row& row : reading.rows) {
      if (chosen.empty()) {
        if (const auto x = reading.first_pair(row)) return Start{&reading, &row, *x};
      } else if (reading.has_point(row, chosen[0], chosen[1])) {
        return Start{&reading, &row, chosen[0]};
      }
    }
    return {};
  }

  /// The adjacent columns of numbers, as many as the longest row has.
  std::vector<std::size_t> numeric_columns(const Start& start) const {
    const Reading& reading = *start.reading;
    std::size_t count = 2;
    for (const Row& row : reading.rows) {
      if (!reading.has_point(row, start.x, start.x + 1)) continue;
      std::size_t run = 2;
      while (is_plain_number(reading, row, start.x + run)) ++run;
      if (run > 4)
        refuse(row,
               fmt::format("this row has {} numbers: say which are the coordinates with --columns", run));
      count = std::max(count, run);
    }
    std::vector<std::size_t> columns(count);
    std::iota(columns.begin(), columns.end(), start.x);
    return columns;
  }

  static bool is_plain_number(const Reading& reading, const Row& row, std::size_t position) {
    if (position >= row.cells.size()) return false;
    const auto plain = [&](char decimal) {
      const std::optional<Number> number = reading.number(row.cells[position], decimal);
      return number && !number->angle;
    };
    return plain('.') || plain(',');
  }

  Layout by_position(const Start& start) const {
    const Reading& reading = *start.reading;
    Layout layout = {.dialect = reading.dialect, .by_content = choice_.empty()};
    layout.columns = choice_.empty() ? numeric_columns(start) : *choice_.resolve({});

    // Text above the first point is a title or a header. A row with half a point is data, and malformed.
    const auto is_text = [&](const Row& row, std::size_t position) {
      return position < row.cells.size() && !is_missing(row.cells[position]) &&
             !reading.is_number(row, position);
    };
    const std::size_t x = layout.columns[0], y = layout.columns[1];
    const Row* text = nullptr;
    for (const Row& row : std::span(reading.rows.data(), start.row)) {
      if (row.comment) continue;
      const bool short_title = row.cells.size() <= std::min(x, y) && is_text(row, 0);
      if (reading.is_number(row, x) || reading.is_number(row, y)) break;
      if (!is_text(row, x) && !is_text(row, y) && !short_title) break;
      text = &row;
    }
    if (!text) return layout;

    const bool is_header = text->cells.size() == start.row->cells.size();
    if (is_header && choice_.empty()) {
      refuse(*text,
             fmt::format("{} is neither numbers nor a header with x/y, lon/lat or easting/northing; if it "
                         "is a header, say which columns to take, as in --columns {},{}",
                         excerpt(text->content), x + 1, y + 1));
    }
    if (is_header) {
      set_header(layout, *text);
    } else {
      layout.title_line = text->line;
      layout.preamble_lines = text->last_line;
    }
    return layout;
  }

  Layout with_decimal_mark(const Reading& reading, Layout layout) const {
    layout.numbers.spaced_groups = reading.dialect.separator == ';';
    layout.numbers.decimal = options_.decimal == "auto"    ? decimal_mark(reading, layout)
                             : options_.decimal == "comma" ? ','
                                                           : '.';
    return layout;
  }

  /// The first cell that only one mark can read decides. 426,857 and 426.857 can be read with either.
  char decimal_mark(const Reading& reading, const Layout& layout) const {
    const Row* doubtful = nullptr;
    std::string_view doubtful_cell;
    for (const Row& row : reading.rows) {
      if (row.comment || row.line <= layout.preamble_lines) continue;
      for (std::size_t axis = 0; axis < layout.columns.size(); ++axis) {
        if (layout.columns[axis] >= row.cells.size()) continue;
        const std::string_view cell = row.cells[layout.columns[axis]];
        const std::optional<Number> point = reading.number(cell, '.'), comma = reading.number(cell, ',');
        if (point.has_value() != comma.has_value()) return point ? '.' : ',';
        const bool has_comma = cell.find(',') != std::string_view::npos;
        if (!point || (!has_comma && cell.find('.') == std::string_view::npos)) continue;
        // No angle has thousands.
        if (axis < 2 && options_.angular.value_or(false)) return has_comma ? ',' : '.';
        if (has_comma && !doubtful) std::tie(doubtful, doubtful_cell) = std::pair(&row, cell);
      }
    }
    if (!doubtful) return '.';
    // Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
    if (reading.dialect.separator == ';') return ',';
    refuse(*doubtful, fmt::format("the comma in {} could mark decimals or thousands: give --decimal comma or "
                                  "--decimal point",
                                  excerpt(doubtful_cell)));
  }

  const std::string& file_name_;
  const ReadOptions& options_;
  ColumnChoice choice_;
  std::vector<Reading> readings_;
};

}  // namespace

Layout find_layout(std::string_view sample, const std::string& file_name, const ReadOptions& options) {
  return Finder(sample, file_name, options).find();
}

}  // namespace warpsmith::cli::io
