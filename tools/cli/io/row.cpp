// Every row of data is transformed, counted as missing, or refused.
#include "tools/cli/io/row.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.h"

namespace warpsmith::cli::io {
namespace {

char* append(char* output, std::string_view text) {
  // Most pieces are one separator, or nothing.
  if (text.size() > 1) return std::ranges::copy(text, output).out;
  if (!text.empty()) *output++ = text.front();
  return output;
}

/// Puts quotes around a cell that holds one of some characters. Returns the new end.
char* quote_if_any_of(char* begin, char* end, std::string_view characters) {
  if (std::string_view(begin, end).find_first_of(characters) == std::string_view::npos) return end;
  std::shift_right(begin, ++end, 1);
  *begin = *end = '"';
  return end + 1;
}

[[gnu::noinline]] char* write_name(char* begin, std::string_view name, char separator, bool quoted) {
  char* end = begin;
  for (const char character : name) end = std::fill_n(end, character == '"' ? 2 : 1, character);
  return quoted ? end : quote_if_any_of(begin, end, std::string{separator, '"', '\n', '\r'});
}

}  // namespace

RowFormat::RowFormat(Layout layout, const ReadOptions& options)
    : layout_(std::move(layout)), job_(options.job), chosen_(!options.columns.empty()) {
  std::erase_if(order_, [&](int axis) { return layout_.columns[axis] == absent; });
  std::ranges::sort(order_, {}, [&](int axis) { return layout_.columns[axis]; });
  last_column_ = layout_.columns[order_.back()];
}

[[gnu::always_inline]] inline RowFormat::Cut RowFormat::cut(Row& row, std::string_view content,
                                                            Point& point) const {
  point = {};
  Cut found;
  auto axis = order_.begin();
  auto letters = layout_.hemisphere_columns.begin();
  CellCursor cursor = {content.begin(), content.end(), layout_.dialect.separator};
  for (std::size_t column = 0; cursor.advance(); ++column) {
    if (column == last_column_ + 1) found.following = cursor.at;
    const bool wanted = axis != order_.end() && layout_.columns[*axis] == column;
    // Reading a number where it stands spares looking at its digits twice.
    const std::size_t digits =
        wanted && cursor.separator != layout_.numbers.decimal
            ? read_plain_number({cursor.at, cursor.end}, layout_.numbers.decimal, point[*axis])
            : 0;
    const auto [text, quoted] = cursor.take(digits);
    // Spreadsheets pad rows with empty cells.
    if (!text.empty() || column <= last_column_) found.cells = column + 1;
    if (wanted) {
      const auto begin = static_cast<std::uint32_t>(text.data() - content.data());
      row.places[*axis++] = {begin, begin + static_cast<std::uint32_t>(text.size()), quoted, false,
                             digits > 0 && digits == text.size()};
    } else if (letters != layout_.hemisphere_columns.end() && *letters == column) {
      ++letters;
      if (is_one_of(text, "s w o south west sw se nw")) found.hemisphere = text;
    }
  }
  return found;
}

/// Whether a line, taken alone, has numbers where x and y belong.
bool RowFormat::holds_point(std::string_view line, bool or_missing) const {
  Row row = {line};
  Point point;
  const std::size_t cells = cut(row, content_of(line), point).cells;
  const auto fits = [&](int axis) {
    return !row.places[axis].missing &&
           (parse_number(row.cell(axis), layout_.numbers) || (or_missing && is_missing(row.cell(axis))));
  };
  return fits(0) && fits(1) && (or_missing || layout_.header_cells == 0 || cells <= layout_.header_cells);
}

/// A first cell such as "#12" or "#ff0000" is a label, if a point follows it where points belong.
[[gnu::cold]] bool RowFormat::is_labelled_point(Row& row, std::string_view comment) const {
  if (comment.find_first_of(" \t") == 1) return false;
  if (holds_point(comment, false)) return true;
  const std::vector<std::string_view> cells = cells_of(comment, layout_.dialect.separator);
  const auto are_numbers = [&](std::string_view first, std::string_view second) {
    return parse_number(first, layout_.numbers) && parse_number(second, layout_.numbers);
  };
  if (std::ranges::adjacent_find(cells, are_numbers) != cells.end()) row.remark = Row::Remark::holds_rows;
  return false;
}

/// A stray quotation mark joins the next rows to its own, where they would stay in the old CRS.
void RowFormat::check_line_breaks(Row& row) const {
  const std::string closing = {'"', layout_.dialect.separator};
  int rows = row.line <= layout_.preamble_lines;
  std::string_view line;
  for (std::string_view rest = row.text; !rest.empty(); rest.remove_prefix(line.size())) {
    line = next_record(rest, layout_.dialect, false).text;
    rows += holds_point(line, true);
  }
  if (rows < 2) return;
  row.remark = Row::Remark::holds_rows;
  // A quotation mark that stands alone after the cell's last line break was most likely put there to close
  // it.
  if (line.starts_with(closing) && !row.text.starts_with(closing) && row.line > layout_.preamble_lines)
    return;
  fail("a quotation mark opens a cell that takes in the next rows: close it or remove it");
}

void RowFormat::check_cells(std::string_view content, const Cut& found) const {
  const std::size_t named = layout_.header_cells;
  // Between blanks, words after the coordinates cannot have shifted them.
  const bool blanks = layout_.dialect.separator == blank,
             free_text = blanks && last_column_ + 1 == order_.size();
  if (named > 0 && !free_text && (found.cells > named || (blanks && found.cells < named))) {
    fail(
        "this row has {} cells and the header has {}; a cell that holds the separator needs quotes (see also "
        "--columns): {}",
        found.cells, named, excerpt(content));
  }
  if (!found.following || (named > 0 ? last_column_ + 1 < named : chosen_)) return;
  const Cell next = CellCursor{found.following, content.end(), layout_.dialect.separator}.take();
  if (const auto extra = parse_number(next.text, layout_.numbers); extra && !extra->angle) {
    fail("this row has more numbers than its {} coordinates: say which they are with --columns",
         order_.size());
  }
}

double RowFormat::read_cell(Row& row, int axis) const {
  Row::Place& place = row.places[axis];
  const std::size_t column = layout_.columns[axis] + 1;
  if (place.missing && axis < 2) fail("there is no column {} in {}", column, excerpt(content_of(row.text)));
  // A comment may follow the number.
  const std::string_view text = trimmed(row.cell(axis).substr(0, row.cell(axis).find(" #")));
  const std::optional<Number> number = parse_number(text, layout_.numbers);
  place.end = place.begin + text.size();
  place.missing = !number;
  if (!number && is_missing(text)) return missing_values[axis];

  const auto refuse = [&](std::string_view reason) {
    fail("{} in column {} {}", excerpt(text), column, reason);
  };
  const NumberStyle other = layout_.numbers.with_other_mark();
  // With the other decimal mark 48.857 has grouped thousands, which no angle has.
  const bool grouped = number && std::fabs(number->value) >= 1000 && text.find(other.decimal) < text.size();
  if ((grouped && axis < 2 && job_.angular == true) || (!number && parse_number(text, other))) {
    refuse(
        fmt::format("does not have the file's decimal mark '{}' (see --decimal)", layout_.numbers.decimal));
  }
  if (!number) refuse("is not a number (see --columns)");
  if (number->angle && (axis >= 2 || job_.angular == false))
    refuse("is in degrees, but this coordinate is not");
  const bool north = number->hemisphere == 'N' || number->hemisphere == 'S';
  if (number->hemisphere && job_.latitude_axis && north != (axis == job_.latitude_axis)) {
    refuse(fmt::format("is a {}, but is not read as one: give --columns {},{}",
                       north ? "latitude" : "longitude", layout_.columns[1] + 1, layout_.columns[0] + 1));
  }
  return number->value;
}

void RowFormat::parse(Row& row, Point& point) const {
  const std::string_view content = content_of(row.text);
  const Cut found = cut(row, content, point);
  if (row.spans_lines) check_line_breaks(row);
  if (is_comment(content) && !is_labelled_point(row, content)) return;
  // The header may come again, in files that were joined.
  if (layout_.header_cells > 0 && content == layout_.header) row.kind = Row::Kind::header;
  if (row.kind == Row::Kind::header || row.line <= layout_.preamble_lines) return;
  // Under a header of the coordinates alone, "," is a point with two empty cells.
  const bool only_coordinates = layout_.header_cells == order_.size() && found.cells > 1;
  if (is_empty_row(content, layout_.dialect.separator) && !only_coordinates) return;

  if (layout_.header_cells > 0 ? found.cells != layout_.header_cells : found.following != nullptr)
    check_cells(content, found);
  for (const int axis : order_) {
    if (!row.places[axis].plain) point[axis] = read_cell(row, axis);
    if (!std::isnan(point[axis]) || !job_.moves_points) continue;
    row.places[axis].missing = true;
    point[axis] = missing_values[axis];
  }
  const auto lacks = [&](int axis) { return layout_.columns[axis] != absent && row.places[axis].missing; };
  row.kind = lacks(0) || lacks(1) ? Row::Kind::missing : Row::Kind::point;
  if (lacks(0) != lacks(1)) row.remark = Row::Remark::half_missing;
  if (row.kind == Row::Kind::missing) {
    std::fill_n(point.begin(), job_.moves_points ? 2 : 4, NAN);
    return;
  }
  if (lacks(2) && job_.from_geocentric) fail("geocentric coordinates need a z: {}", excerpt(content));
  if (lacks(2) && job_.to_geocentric) {
    // The result's z takes the place of the missing height.
    if (layout_.columns[2] > 0 && row.places[2].end == 0)
      fail("the result has a z, but {} has no cell for it", excerpt(content));
    row.places[2].missing = false;
    row.remark = Row::Remark::no_height;
  }
  if (job_.times == Expectations::Need::needed && lacks(3)) row.remark = Row::Remark::no_time;
  if (job_.heights == Expectations::Need::needed && lacks(2)) row.remark = Row::Remark::no_height;
  if (found.hemisphere.empty()) return;
  // A number that has its minus sign already loses nothing.
  const int latitude = job_.latitude_axis.value_or(1);
  if (is_one_of(found.hemisphere, "s south") && point[latitude] <= 0) return;
  if (is_one_of(found.hemisphere, "w west") && point[1 - latitude] <= 0) return;
  row.remark = Row::Remark::hemisphere;
  if (chosen_) return;
  fail(
      "{} may be a hemisphere, which belongs in one cell with its number, as in 33.25S; if it is none, give "
      "--columns",
      excerpt(found.hemisphere));
}

[[gnu::flatten]] char* RowFormat::write(char* output, const Row& row, const Point& before, const Point& after,
                                        const WriteOptions& options) const {
  if (row.kind == Row::Kind::other) return append(output, row.text);
  const char separator = layout_.dialect.separator, decimal = layout_.numbers.decimal;
  const auto write_cell = [&](int axis, bool quoted) {
    char* const begin = output;
    if (row.kind == Row::Kind::point) {
      output = write_number(output, after[axis], decimal);
      if (separator == decimal && !quoted) output = quote_if_any_of(begin, output, ",");
    } else if (row.kind == Row::Kind::missing) {
      // Half a point must not stay behind in the old CRS.
      output = append(output, row.cell(row.places[0].missing ? 0 : 1).substr(0, longest_number));
    } else {
      output =
          write_name(output, axis < std::ssize(options.names) ? options.names[axis] : std::string_view("z"),
                     separator, quoted);
    }
  };
  const auto changes = [&](int axis) {
    if (row.kind == Row::Kind::header) return axis < std::ssize(options.names);
    if (axis == 2 && job_.to_geocentric) return row.kind == Row::Kind::point;
    return axis < 2 || (row.kind == Row::Kind::point && std::bit_cast<std::uint64_t>(before[axis]) !=
                                                            std::bit_cast<std::uint64_t>(after[axis]));
  };

  std::size_t copied = 0;
  for (const int axis : order_) {
    const Row::Place& place = row.places[axis];
    if (!place.missing && changes(axis)) {
      output = append(output, row.text.substr(copied, place.begin - copied));
      copied = place.end;
      write_cell(axis, place.quoted);
    }
    if (options.add_z && layout_.columns[axis] == std::max(layout_.columns[0], layout_.columns[1])) {
      const std::size_t end = place.quoted ? row.text.find('"', place.end) + 1 : place.end;
      output = append(output, row.text.substr(copied, end - copied));
      copied = end;
      *output++ = separator;
      write_cell(2, false);
    }
  }
  return append(output, row.text.substr(copied));
}

}  // namespace warpsmith::cli::io
