// One row of a text table: reading its point, and writing the row again with another.
#pragma once

#include <cstdint>

#include "tools/cli/io/layout.h"

namespace warpsmith::cli::io {

using Point = std::array<double, 4>;

struct Row {
  enum class Kind : std::uint8_t {
    other,  ///< A title, a comment or an empty row.
    header,
    point,
    empty,       ///< Both x and y are missing.
    half_empty,  ///< One of them is.
  };
  /// Where a coordinate stands in the record.
  struct Place {
    std::uint32_t begin = 0, end = 0;
    bool quoted = false, missing = true;
  };

  std::string_view text;
  std::uint64_t line = 0;
  Kind kind = Kind::other;
  std::array<Place, 4> places = {};

  bool has_point() const { return kind >= Kind::point; }
};

class RowFormat {
 public:
  RowFormat(Layout layout, ReadOptions options, std::string file_name);

  /// Sets the kind and the places of a row from its text and line. Throws InvalidInput naming the line.
  void parse(Row& row, Point& point) const;

  /// The most that write() adds to the length of a row that has a point.
  static constexpr std::size_t growth = 4 * (longest_number + 3);
  /// Copies a row that has a point, with the coordinates that changed replaced. Returns the end.
  char* write(char* output, const Row& row, const Point& before, const Point& after, bool add_z) const;
  std::string write_header(const Row& row, const WriteOptions& options) const;

  const Layout& layout() const { return layout_; }
  [[noreturn]] void refuse(std::uint64_t line, const std::string& reason) const;

 private:
  /// A shortcut, in one pass, for a row of plain numbers and unquoted cells. False for any other row.
  bool parse_plain(Row& row, Point& point) const;
  Point parse_any(Row& row) const;
  /// Returns the number of cells, where the layout needs it.
  std::size_t find_places(Row& row, std::string_view content, std::string_view& following) const;
  double read_cell(Row& row, int axis) const;
  void check_cell_count(const Row& row, std::size_t cells) const;
  bool is_data_despite_its_mark(Row& row, std::string_view content) const;

  Layout layout_;
  ReadOptions options_;
  std::string file_name_;
  /// The axes in the order of their columns.
  std::vector<int> order_;
  std::size_t last_column_;
};

}  // namespace warpsmith::cli::io
