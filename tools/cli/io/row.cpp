#include "tools/cli/io/row.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/fail.h"

namespace warpsmith::cli::io {
namespace {

/// PROJ's way to say that a point has no time.
constexpr double no_time = std::numeric_limits<double>::infinity();

std::string_view text_at(const Row& row, int axis) {
  const Row::Place& place = row.places[axis];
  return row.text.substr(place.begin, place.end - place.begin);
}

char* append(char* output, std::string_view text) {
  // Most pieces are one separator, or nothing.
  if (text.size() > 1) return std::ranges::copy(text, output).out;
  if (!text.empty()) *output++ = text.front();
  return output;
}

/// A decimal comma among commas needs quotes. Returns the new end.
char* quote_decimal_comma(char* begin, char* end) {
  if (std::find(begin, end, ',') == end) return end;
  std::shift_right(begin, ++end, 1);
  *begin = *end = '"';
  return end + 1;
}

std::string quote_if_needed(std::string_view name, char separator, bool already_quoted) {
  std::string text;
  for (const char character : name) text.append(character == '"' ? 2 : 1, character);
  const bool plain = name.find_first_of(std::string{separator, '"', '\n', '\r'}) == std::string_view::npos;
  return plain || already_quoted ? text : '"' + text + '"';
}

}  // namespace

RowFormat::RowFormat(Layout layout, ReadOptions options, std::string file_name)
    : layout_(std::move(layout)),
      options_(std::move(options)),
      file_name_(std::move(file_name)),
      order_(layout_.columns.size()),
      last_column_(std::ranges::max(layout_.columns)) {
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](int axis) { return layout_.columns[axis]; });
}

void RowFormat::refuse(std::uint64_t line, const std::string& reason) const {
  fail("{}, line {}: {}", file_name_, line, reason);
}

std::size_t RowFormat::find_places(Row& row, std::string_view content, std::string_view& following) const {
  row.places = {};
  CellCursor cursor(content, layout_.dialect.separator);
  auto next_axis = order_.begin();
  std::size_t position = 0, cells = 0;
  for (Cell cell; cursor.next(cell); ++position) {
    // Spreadsheets pad rows with empty cells.
    if (!cell.text.empty() || position <= last_column_) cells = position + 1;
    if (next_axis != order_.end() && layout_.columns[*next_axis] == position) {
      const auto begin = static_cast<std::uint32_t>(cell.text.data() - row.text.data());
      row.places[*next_axis++] = {begin, begin + static_cast<std::uint32_t>(cell.text.size()), cell.quoted,
                                  false};
    } else if (position > last_column_ && layout_.header_cells == 0) {
      following = cell.text;
      break;
    }
  }
  return cells;
}

void RowFormat::check_cell_count(const Row& row, std::size_t cells) const {
  if (layout_.header_cells == 0) return;
  // Words after the coordinates cannot have shifted them.
  const bool blanks = layout_.dialect.separator == blank;
  if (blanks && last_column_ + 1 == layout_.columns.size()) return;
  if (cells > layout_.header_cells || (blanks && cells < layout_.header_cells)) {
    refuse(row.line,
           fmt::format("this row has {} cells and the header has {}; a cell that holds the separator "
                       "needs quotes: {}",
                       cells, layout_.header_cells, excerpt(Record{row.text}.content())));
  }
}

double RowFormat::read_cell(Row& row, int axis) const {
  Row::Place& place = row.places[axis];
  const std::size_t column = layout_.columns[axis] + 1;
  if (place.missing) {
    if (axis < 2) {
      refuse(row.line,
             fmt::format("there is no column {} in {}", column, excerpt(Record{row.text}.content())));
    }
    return 0;
  }
  std::string_view text = text_at(row, axis);
  std::optional<Number> number = parse_number(text, layout_.numbers);
  if (const std::size_t comment = number ? 0 : text.find(" #");
      !number && comment != std::string_view::npos) {
    text = text.substr(0, text.find_last_not_of(' ', comment) + 1);
    place.end = place.begin + text.size();
    number = parse_number(text, layout_.numbers);
  }
  if (!number) {
    place.missing = true;
    if (is_missing(text)) return 0;
    const char other = layout_.numbers.decimal == '.' ? ',' : '.';
    refuse(row.line,
           parse_number(text, {other, layout_.numbers.spaced_groups})
               ? fmt::format("{} in column {} does not have the file's decimal mark '{}' (see --decimal)",
                             excerpt(text), column, layout_.numbers.decimal)
               : fmt::format("{} in column {} is not a number", excerpt(text), column));
  }
  if (number->angle && (axis >= 2 || !options_.angular.value_or(true))) {
    refuse(row.line,
           fmt::format("{} in column {} is in degrees, but this coordinate is not", excerpt(text), column));
  }
  const bool north = number->hemisphere == 'N' || number->hemisphere == 'S';
  if (number->hemisphere && (options_.east_first || layout_.compass_names) && north != (axis == 1)) {
    refuse(row.line,
           fmt::format("{} is a {}, but column {} is read as the {}: give --columns {},{}", excerpt(text),
                       north ? "latitude" : "longitude", column, north ? "longitude" : "latitude",
                       layout_.columns[1] + 1, layout_.columns[0] + 1));
  }
  // With the other decimal mark 48.857 has grouped thousands, which no angle has.
  if (axis < 2 && options_.angular.value_or(false) && std::fabs(number->value) >= 1000 &&
      text.find(layout_.numbers.decimal == '.' ? ',' : '.') != std::string_view::npos) {
    refuse(row.line, fmt::format("{} in column {} does not have the file's decimal mark '{}' (see --decimal)",
                                 excerpt(text), column, layout_.numbers.decimal));
  }
  return number->value;
}

/// A first cell such as "#12" or "#ff0000" is a label, if the rest of the row fits the header.
bool RowFormat::is_data_despite_its_mark(Row& row, std::string_view content) const {
  if (layout_.dialect.separator == blank || content.starts_with("# ")) return false;
  std::string_view following;
  return find_places(row, content, following) <= layout_.header_cells &&
         parse_number(text_at(row, 0), layout_.numbers) && parse_number(text_at(row, 1), layout_.numbers);
}

bool RowFormat::parse_plain(Row& row, Point& point) const {
  const char separator = layout_.dialect.separator, decimal = layout_.numbers.decimal;
  if (row.line <= layout_.preamble_lines || separator == decimal) return false;
  const char* const begin = row.text.data();
  const char* end = begin + row.text.size();
  while (end > begin && (end[-1] == '\n' || end[-1] == '\r')) --end;
  const auto separates = [&](char character) {
    return character == separator || (separator == blank && character == '\t');
  };

  point = {0, 0, 0, no_time};
  auto next_axis = order_.begin();
  std::size_t cells = 0;
  for (const char* at = begin;; ++at) {
    while (at < end && (*at == ' ' || (separator == blank && *at == '\t'))) ++at;
    if (at == end) return false;
    if (next_axis != order_.end() && layout_.columns[*next_axis] == cells) {
      const char* const cell = std::exchange(at, read_plain_number(at, end, decimal, point[*next_axis]));
      if (!at) return false;
      row.places[*next_axis++] = {static_cast<std::uint32_t>(cell - begin),
                                  static_cast<std::uint32_t>(at - begin), false, false};
    } else {
      if (*at == '"' || *at == '#' || *at == '/' || *at == '\t') return false;
      if (layout_.by_content && cells > last_column_) return false;
      at = std::find_if(at, end, separates);
    }
    ++cells;
    if (at == end) break;
    if (!separates(*at)) return false;
  }
  row.kind = Row::Kind::point;
  return next_axis == order_.end() && (layout_.header_cells == 0 || cells == layout_.header_cells);
}

void RowFormat::parse(Row& row, Point& point) const {
  if (!parse_plain(row, point)) point = parse_any(row);
}

Point RowFormat::parse_any(Row& row) const {
  const std::string_view content = Record{row.text}.content();
  std::string_view following;
  row.kind = Row::Kind::other;
  // The header may come again, in files that were joined.
  if (layout_.header_cells > 0 && content == layout_.header) {
    if (is_comment(content)) return {};
    row.kind = Row::Kind::header;
    find_places(row, content, following);
    return {};
  }
  if (row.line <= layout_.preamble_lines) return {};
  if (is_comment(content) && !is_data_despite_its_mark(row, content)) return {};
  if (is_empty_row(content, layout_.dialect.separator)) {
    // Under a header of the coordinates alone, "," is a point with two empty cells.
    const bool only_coordinates = layout_.header_cells == layout_.columns.size();
    if (!only_coordinates || layout_.dialect.separator == blank ||
        content.find(layout_.dialect.separator) == std::string_view::npos) {
      return {};
    }
  }

  check_cell_count(row, find_places(row, content, following));
  if (layout_.by_content && !following.empty()) {
    if (const auto extra = parse_number(following, layout_.numbers); extra && !extra->angle) {
      refuse(row.line,
             fmt::format("this row has more numbers than the first rows, which have {}: say which are "
                         "the coordinates with --columns",
                         layout_.columns.size()));
    }
  }

  Point point = {};
  for (const int axis : order_) point[axis] = read_cell(row, axis);
  if (row.places[3].missing) point[3] = no_time;
  const int missing = row.places[0].missing + row.places[1].missing;
  row.kind = missing == 0 ? Row::Kind::point : missing == 1 ? Row::Kind::half_empty : Row::Kind::empty;
  if (missing > 0) point.fill(std::numeric_limits<double>::quiet_NaN());
  return point;
}

char* RowFormat::write(char* output, const Row& row, const Point& before, const Point& after,
                       bool add_z) const {
  const char separator = layout_.dialect.separator, decimal = layout_.numbers.decimal;
  const auto write_cell = [&](double value, bool quoted) {
    char* const begin = output;
    output = write_number(begin, value, decimal);
    if (separator == decimal && !quoted) output = quote_decimal_comma(begin, output);
  };
  const bool whole = row.kind == Row::Kind::point;
  const std::string_view missing_mark =
      whole ? std::string_view() : text_at(row, row.places[0].missing ? 0 : 1).substr(0, longest_number);

  std::size_t copied = 0;
  for (const int axis : order_) {
    const Row::Place& place = row.places[axis];
    const bool unchanged = axis >= 2 && (!whole || std::bit_cast<std::uint64_t>(before[axis]) ==
                                                       std::bit_cast<std::uint64_t>(after[axis]));
    if (!place.missing && !unchanged) {
      output = append(output, row.text.substr(copied, place.begin - copied));
      copied = place.end;
      if (whole) {
        write_cell(after[axis], place.quoted);
      } else {
        // Half a point must not stay behind in the old CRS.
        output = append(output, missing_mark);
      }
    }
    if (add_z && axis == order_.back()) {
      const std::size_t end = place.quoted ? row.text.find('"', place.end) + 1 : place.end;
      output = append(output, row.text.substr(copied, end - copied));
      copied = end;
      *output++ = separator;
      if (whole) write_cell(after[2], false);
      output = append(output, missing_mark);
    }
  }
  return append(output, row.text.substr(copied));
}

std::string RowFormat::write_header(const Row& row, const WriteOptions& options) const {
  const char separator = layout_.dialect.separator;
  std::string text;
  std::size_t copied = 0;
  for (const int axis : order_) {
    const Row::Place& place = row.places[axis];
    if (place.missing) continue;
    if (axis < std::ssize(options.names)) {
      text += row.text.substr(copied, place.begin - copied);
      text += quote_if_needed(options.names[axis], separator, place.quoted);
      copied = place.end;
    }
    if (options.dimensions > std::ssize(order_) && axis == order_.back()) {
      const std::size_t end = place.quoted ? row.text.find('"', place.end) + 1 : place.end;
      text += row.text.substr(copied, end - copied);
      text +=
          separator + quote_if_needed(options.names.size() > 2 ? options.names[2] : "z", separator, false);
      copied = end;
    }
  }
  return text += row.text.substr(copied);
}

}  // namespace warpsmith::cli::io
