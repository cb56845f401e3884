// A function of the plane that is constant on the cells between vertical and horizontal lines, as portable
// code. Whatever is decided by comparing a point with some boxes is such a function.
#pragma once

#include <cmath>
#include <optional>

#include "emit/trace/table.h"
#include "projections/math/portable.h"

namespace warpsmith::projections {

class CellMap {
 public:
  /// The lines ascend, and each belongs to the cell above it. `values` has a row for each of the
  /// ys.size() + 1 bands, of xs.size() + 1 cells. Lines that separate nothing are dropped.
  CellMap(const std::vector<double>& xs, const std::vector<double>& ys,
          const std::vector<std::int64_t>& values);

  Word at(const Real& x, const Real& y) const;
  /// Where the map has the value, by plain comparisons if a few of them can say it.
  Mask equals(std::int64_t value, const Real& x, const Real& y) const;
  /// The same, but empty if they cannot.
  std::optional<Mask> plainly_equals(std::int64_t value, const Real& x, const Real& y) const;

  struct Piece {
    std::int64_t value;
    std::array<double, 2> low, high;
  };
  /// The cells that a closed box touches, each cut to the box.
  std::vector<Piece> pieces(const std::array<double, 2>& low, const std::array<double, 2>& high) const;

 private:
  class Axis {
   public:
    explicit Axis(std::vector<double> lines = {});
    int cells() const { return static_cast<int>(lines_.size()) + 1; }
    /// Where a cell begins, and the one before it ends.
    double start(int cell) const {
      return cell == 0 ? -INFINITY : cell == cells() ? INFINITY : lines_[cell - 1];
    }
    Word cell_of(const Real& coordinate) const;
    /// The same by one load, but for a few points, which it adds to `doubtful`.
    Word likely_cell_of(const Real& coordinate, Mask& doubtful) const;
    /// Whether the coordinate is in the cells [first, end), given that it is in [known_first, known_end).
    Mask within(const Real& coordinate, int first, int end, int known_first, int known_end) const;

   private:
    /// Equal stretches of the axis, so short that few of them hold more than one line.
    struct Buckets {
      double scale, offset;
      Table entries;
    };

    void fill_buckets();

    std::vector<double> lines_;
    std::optional<Buckets> buckets_;
    std::optional<Table> search_table_;
  };

  /// The cells [left, right) × [bottom, top).
  struct Block {
    int left, right, bottom, top;
  };

  std::int64_t value(int column, int row) const { return values_[row * x_.cells() + column]; }
  std::optional<std::vector<Block>> cover_others(std::int64_t wanted, const Block& hull) const;

  Axis x_, y_;
  std::vector<std::int64_t> values_;
  std::optional<Table> table_;
};

}  // namespace warpsmith::projections
