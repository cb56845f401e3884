// Works out the layout of a text table from its first rows.
#pragma once

#include <vector>

#include "tools/cli/io/cells.h"
#include "tools/cli/io/number.h"
#include "tools/cli/io/points.h"

namespace warpsmith::cli::io {

struct Layout {
  Dialect dialect;
  NumberStyle numbers;
  /// The cells of x, y and perhaps z and t, from 0.
  std::vector<std::size_t> columns;
  /// The columns are simply those that hold numbers, so a row with one number more cannot be right.
  bool by_content = false;
  bool compass_names = false;
  /// The lines before the first row of data: titles, comments and the header.
  std::size_t preamble_lines = 0;
  /// Empty without a header.
  std::string header;
  std::size_t header_line = 0, header_cells = 0;
  /// A line of text above rows that have no header, or 0.
  std::size_t title_line = 0;
};

/// `sample` holds whole lines. Throws InvalidInput, naming the line and the option that settles it, where the
/// layout is unknown or could be read in two ways.
Layout find_layout(std::string_view sample, const std::string& file_name, const ReadOptions& options);

}  // namespace warpsmith::cli::io
