// Each separator is tried in turn: first for a header that names the coordinates, then for rows of numbers.
#include "tools/cli/io/layout.h"

#include <algorithm>

#include "base/fail.h"

namespace warpsmith::cli::io {
namespace {

constexpr std::size_t most_rows = 2000, most_preamble_rows = 200;

// Those that are least likely to occur inside a cell come first.
constexpr std::array<std::pair<std::string_view, char>, 5> separators = {
    {{"tab", '\t'}, {"semicolon", ';'}, {"pipe", '|'}, {"comma", ','}, {"blank", blank}}};

/// The first rows as one separator cuts them, without the empty ones, and what was found in them.
struct Sample {
  Layout layout;
  std::vector<SampleRow> rows = {};
  const SampleRow *header = nullptr, *first_point = nullptr;
  std::vector<NamedPair> pairs = {};
};

Sample cut(std::string_view text, const Dialect& dialect, const ReadOptions& options) {
  // Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
  const bool semicolons = dialect.separator == ';';
  const bool comma = options.decimal == "auto" ? semicolons : options.decimal == "comma";
  Sample sample = {{.dialect = dialect, .numbers = {comma ? ',' : '.', semicolons}}};
  for (std::size_t line = 1; !text.empty() && sample.rows.size() < most_rows;) {
    const Record record = next_record(text, dialect);
    text.remove_prefix(record.text.size());
    SampleRow row = {line, line + record.lines - 1, content_of(record.text), is_comment(record.text)};
    line += record.lines;
    if (is_empty_row(row.content, dialect.separator)) continue;
    // "#12" is no comment but a label, where a point follows it.
    const bool label = row.content.starts_with('#') && row.content.find_first_of("0123456789") == 1;
    const std::size_t mark = row.comment && !label ? row.content.find_first_not_of("#/ ") : 0;
    row.cells = cells_of(row.content.substr(std::min(mark, row.content.size())), dialect.separator);
    for (const std::string_view cell : row.cells) {
      const std::optional<Number> number = parse_number(cell, sample.layout.numbers);
      row.numbers.push_back(number ? number : parse_number(cell, sample.layout.numbers.with_other_mark()));
    }
    if (label && sample.rows.empty() && row.is_number(1) && row.is_number(2)) row.comment = false;
    sample.rows.push_back(std::move(row));
  }
  return sample;
}

/// The pairs of columns that the first of the rows names, if it can be their header.
std::vector<NamedPair> named_pairs(std::span<const SampleRow> rows, const ReadOptions& options) {
  const SampleRow& row = rows.front();
  std::vector<NamedPair> pairs;
  if (options.columns.empty()) {
    pairs = find_named_pairs(row.cells);
  } else if (const std::optional<Columns> columns = resolve_columns(options.columns, row.cells)) {
    pairs = {{(*columns)[0], (*columns)[1]}};
  }
  if (pairs.empty() ||
      (!row.comment && std::ranges::none_of(row.numbers, &std::optional<Number>::has_value))) {
    return pairs;
  }
  // A comment, or a row such as "14.5 E 50.25 N", is a header only if the next row bears it out.
  const NamedPair& pair = pairs.front();
  const auto next = std::find_if(rows.begin() + 1, rows.end(), [&](const SampleRow& below) {
    return !below.comment && (pair.x >= below.cells.size() || !is_missing(below.cells[pair.x]));
  });
  if (next == rows.end()) return {};
  const bool prose = Name(row.content).mentions("and of the are columns") || row.cells[0].ends_with(':');
  if (row.comment && (prose || next->cells.size() != row.cells.size())) {
    const bool swapped = pair.compass && pair.y < pair.x && options.job.angular == true;
    if (swapped && next->first_pair() != absent) fail("this comment puts the latitude first: give --columns");
    return {};
  }
  return next->has_point(pair.x, pair.y) ? pairs : std::vector<NamedPair>();
}

/// The header is the last row above the data that names the coordinates, since a title may do so too.
void find_header(Sample& sample, const ReadOptions& options, std::uint64_t& line) {
  auto& [layout, rows, header, first_point, pairs] = sample;
  for (std::size_t index = 0; index < std::min(rows.size(), most_preamble_rows); ++index) {
    const SampleRow& row = rows[index];
    line = row.line;
    if (header && row.has_point(pairs[0].x, pairs[0].y)) break;
    if (row.comment && header && !header->comment) continue;
    if (std::vector<NamedPair> found = named_pairs(std::span(rows).subspan(index), options); !found.empty()) {
      header = &row;
      pairs = std::move(found);
      layout.columns = options.columns.empty() ? Columns{pairs[0].x, pairs[0].y, absent, absent}
                                               : *resolve_columns(options.columns, row.cells);
    } else if (row.has_point(0, 1)) {
      break;
    }
  }
}

/// Text above the first point is a title or a header. A row with half a point is data, and malformed.
void find_text_above(Sample& sample, const ReadOptions& options, std::uint64_t& line) {
  const std::size_t x = sample.layout.columns[0], y = sample.layout.columns[1];
  for (const SampleRow* row = sample.rows.data(); row != sample.first_point; ++row) {
    if (row->comment) continue;
    const auto like_number = [&](std::size_t column) {
      return row->cell(column).find_first_of("+-0123456789") == 0;
    };
    const bool is_short = row->cells.size() <= std::min(x, y) && !row->is_number(0);
    if (!is_short && is_missing(row->cell(x)) && is_missing(row->cell(y))) break;
    if (row->is_number(x) || row->is_number(y) || (like_number(x) && like_number(y))) break;
    sample.layout.preamble_lines = row->last_line;
    sample.header = row->cells.size() == sample.first_point->cells.size() ? row : nullptr;
  }
  if (!sample.header || !options.columns.empty()) return;
  line = sample.header->line;
  fail(
      "{} is neither numbers nor a header with x/y, lon/lat or easting/northing; if it is a header, say "
      "which "
      "columns to take, as in --columns {},{}",
      excerpt(sample.header->content), x + 1, y + 1);
}

/// The first cell that only one mark can read decides. 426,857 and 426.857 can be read with either.
char decimal_mark(const Layout& layout, std::span<const SampleRow> data, bool angular, std::uint64_t& line) {
  std::string_view doubtful;
  for (const SampleRow& row : data) {
    for (std::size_t axis = 0; axis < layout.columns.size(); ++axis) {
      const std::string_view cell = row.cell(layout.columns[axis]);
      const bool point = parse_number(cell, {'.', layout.numbers.spaced_groups}).has_value();
      if (point != parse_number(cell, {',', layout.numbers.spaced_groups}).has_value())
        return point ? '.' : ',';
      const std::size_t mark = cell.find_first_of(".,");
      if (!point || mark == std::string_view::npos) continue;
      // No angle has thousands.
      if (axis < 2 && angular) return cell[mark];
      if (cell[mark] == ',' && doubtful.empty()) std::tie(doubtful, line) = std::pair(cell, row.line);
    }
  }
  if (doubtful.empty() || layout.dialect.separator == ';') return doubtful.empty() ? '.' : ',';
  fail("the comma in {} could mark decimals or thousands: give --decimal comma or --decimal point",
       excerpt(doubtful));
}

Layout complete(Sample& sample, const ReadOptions& options, std::uint64_t& line) {
  auto& [layout, rows, header, first_point, pairs] = sample;
  if (header) {
    layout.header = header->content;
    layout.header_cells = header->cells.size();
    layout.preamble_lines = header->last_line;
  }
  std::vector<SampleRow> data;
  for (const SampleRow& row : rows) {
    line = row.line;
    const bool has_point = row.has_point(layout.columns[0], layout.columns[1]);
    if (row.line > layout.preamble_lines) {
      if (has_point) data.push_back(row);
    } else if (has_point) {
      fail("this point stands above the header");
    } else if (!row.comment && &row != header && (!header || row.first_pair() != absent)) {
      layout.notes = {fmt::format("the text down to line {} was taken for a title", row.last_line)};
    }
  }
  line = (header ? header : first_point)->line;
  if (pairs.size() > 1) {
    const auto describe = [&](const NamedPair& pair) {
      return fmt::format("{} and {} (--columns {},{})", excerpt(sample.header->cells[pair.x]),
                         excerpt(sample.header->cells[pair.y]), pair.x + 1, pair.y + 1);
    };
    fail("the coordinates could be {}, or {}", describe(pairs[0]), describe(pairs[1]));
  }
  const NamedPair* const pair = header && options.columns.empty() ? pairs.data() : nullptr;
  weigh_columns(layout, pair, header ? header->cells : std::vector<std::string_view>(), data, options);
  if (options.decimal == "auto")
    layout.numbers.decimal = decimal_mark(layout, data, options.job.angular == true, line);
  return layout;
}

}  // namespace

Layout find_layout(std::string_view text, const ReadOptions& options, std::uint64_t& line) {
  const auto holds = [&](char character) { return text.find(character) != std::string_view::npos; };
  const char newline = holds('\r') && !holds('\n') ? '\r' : '\n';
  const auto positions = options.columns.empty() ? std::nullopt : resolve_columns(options.columns);
  Sample best;
  for (const auto& [name, separator] : separators) {
    const bool occurs = separator == blank || holds(separator);
    if (options.separator == "auto" ? !occurs : options.separator != name) continue;
    Sample sample = cut(text, {separator, newline}, options);
    if (!positions) find_header(sample, options, line);
    if (sample.header) return complete(sample, options, line);
    for (const SampleRow& row : sample.rows) {
      if (sample.first_point || (!positions && !options.columns.empty())) break;
      sample.layout.columns =
          positions.value_or(Columns{row.first_pair(), row.first_pair() + 1, absent, absent});
      if (row.has_point(sample.layout.columns[0], sample.layout.columns[1])) sample.first_point = &row;
    }
    // The separator that finds numbers soonest wins: any other sees them only inside a label.
    const auto start = [](const Sample& of) {
      return std::pair(of.first_point ? of.first_point->line : absent, of.layout.columns[0]);
    };
    if (!best.first_point || start(sample) < start(best)) best = std::move(sample);
  }
  if (best.first_point) {
    find_text_above(best, options, line);
    return complete(best, options, line);
  }
  const auto first = std::ranges::find(best.rows, false, &SampleRow::comment);
  if (first == best.rows.end()) return {best.layout.dialect};
  line = first->line;
  if (options.columns.empty()) {
    fail("expected 2 to 4 numbers, or a header that names them (see --columns), but found {}",
         excerpt(first->content));
  }
  fail("expected the columns {}, but found {}", excerpt(options.columns), excerpt(first->content));
}

}  // namespace warpsmith::cli::io
