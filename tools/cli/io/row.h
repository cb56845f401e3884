// One row of a text table: reading its point, and writing the row again with another.
#pragma once

#include "tools/cli/io/layout.h"

namespace warpsmith::cli::io {

using Point = std::array<double, 4>;

struct Row {
  /// `other` is a title, a comment or an empty row; `missing` lacks x, y or both.
  enum class Kind : std::uint8_t { other, header, point, missing };
  /// Why the user should hear of this row.
  enum class Remark : std::uint8_t { none, holds_rows, half_missing, hemisphere, no_height, no_time };
  /// Where a coordinate stands in the record.
  struct Place {
    std::uint32_t begin = 0, end = 0;
    bool quoted = false, missing = true, plain = false;
  };

  std::string_view text;
  std::uint64_t line = 0;
  bool spans_lines = false;
  Kind kind = Kind::other;
  Remark remark = Remark::none;
  std::array<Place, 4> places = {};

  bool has_point() const { return kind >= Kind::point; }
  std::string_view cell(int axis) const {
    return {text.data() + places[axis].begin, places[axis].end - places[axis].begin};
  }
};

class RowFormat {
 public:
  RowFormat(Layout layout, const ReadOptions& options);

  /// Fills in a row and its point from its text and line. Throws InvalidInput.
  void parse(Row& row, Point& point) const;
  /// The most that write() adds to the length of a row, apart from new names.
  static constexpr std::size_t growth = 4 * (longest_number + 3);
  /// Copies a row with the coordinates that changed, or their names, replaced. Returns the end.
  char* write(char* output, const Row& row, const Point& before, const Point& after,
              const WriteOptions& options) const;
  const Layout& layout() const { return layout_; }

 private:
  struct Cut {
    std::size_t cells = 0;
    /// Where the cell after the last coordinate begins, and a cell that says south or west.
    const char* following = nullptr;
    std::string_view hemisphere;
  };
  /// Finds the places, and reads those that hold plain numbers.
  Cut cut(Row& row, std::string_view content, Point& point) const;
  bool holds_point(std::string_view line, bool or_missing) const;
  bool is_labelled_point(Row& row, std::string_view comment) const;
  void check_line_breaks(Row& row) const;
  void check_cells(std::string_view content, const Cut& found) const;
  double read_cell(Row& row, int axis) const;

  Layout layout_;
  Expectations job_;
  bool chosen_;
  /// The axes that the table has, in the order of their columns.
  std::vector<int> order_ = {0, 1, 2, 3};
  std::size_t last_column_;
};

}  // namespace warpsmith::cli::io
