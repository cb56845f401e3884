// Works out the layout of a text table from its first rows: its separator, its header, and its columns.
#pragma once

#include "tools/cli/io/cells.h"
#include "tools/cli/io/names.h"
#include "tools/cli/io/number.h"

namespace warpsmith::cli::io {

struct Layout {
  Dialect dialect;
  Columns columns = {0, 1, absent, absent};
  NumberStyle numbers = {};
  /// The columns that may hold a hemisphere's letter.
  std::vector<std::size_t> hemisphere_columns = {};
  /// The lines before the first row of data: titles, comments and the header.
  std::size_t preamble_lines = 0, header_cells = 0;
  std::string header = {};
  std::vector<std::string> notes = {};
};

/// `text` holds whole lines. Where the layout is unknown or could be read in two ways, throws InvalidInput
/// with the option that settles it, and leaves in `line` the line that it was looking at.
Layout find_layout(std::string_view text, const ReadOptions& options, std::uint64_t& line);

/// One of the first rows, as one separator cuts it.
struct SampleRow {
  std::size_t line, last_line;
  std::string_view content;
  bool comment;
  /// The cells (of a comment, those after its mark), and each as a number with either decimal mark.
  std::vector<std::string_view> cells = {};
  std::vector<std::optional<Number>> numbers = {};

  std::string_view cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
  bool is_number(std::size_t column) const { return column < cells.size() && numbers[column]; }
  bool has_point(std::size_t x, std::size_t y) const { return !comment && is_number(x) && is_number(y); }
  /// The first of two adjacent numbers, or `absent`.
  std::size_t first_pair(std::size_t column = 0) const {
    while (column < cells.size() && !has_point(column, column + 1)) ++column;
    return column < cells.size() ? column : absent;
  }
};

/// Finds z and t unless --columns gave them, and holds x and y against what else the rows hold. `pair` is
/// null unless the header's names gave x and y.
void weigh_columns(Layout& layout, const NamedPair* pair, std::span<const std::string_view> names,
                   std::span<const SampleRow> data, const ReadOptions& options);

}  // namespace warpsmith::cli::io
