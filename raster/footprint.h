// Gathers the source pixels that some destination pixels read into one window.
#pragma once

#include <algorithm>
#include <limits>

#include "raster/filter.h"

namespace warpsmith::raster {

class Footprint {
 public:
  /// From the first cell to the last, in each axis.
  using Cells = std::array<std::array<std::int64_t, 2>, 2>;

  Footprint(const Mapping& mapping, const Filter& filter)
      : size_{mapping.job.source.width, mapping.job.source.height},
        reach_(filter.reach),
        period_(mapping.period),
        margin_(mapping.may_have_rim ? 1 : 0) {}

  /// Whether all taps of positions in these cells lie in the source, and off its seam.
  bool is_interior(const Cells& cells) const {
    const Range columns = taps(cells, 0), rows = taps(cells, 1);
    return columns.first >= 0 && columns.last < (period_ != 0 ? period_ : size_[0]) && rows.first >= 0 &&
           rows.last < size_[1];
  }

  /// Adds the taps of positions in these cells. Returns false if none of them gives a result.
  bool add(const Cells& cells) {
    const auto misses = [&](int axis) {
      return cells[axis][1] + is_shifted() < 0 || cells[axis][0] >= size_[axis];
    };
    if (misses(1) || (period_ == 0 && misses(0))) return false;
    const Range columns = taps(cells, 0);
    const int turn = columns.first + columns.last < period_ ? period_ : 0;
    columns_.include(columns);
    turned_columns_.include({columns.first + turn, columns.last + turn});
    rows_.include(taps(cells, 1));
    return true;
  }

  void add(const Footprint& other) {
    columns_.include(other.columns_);
    turned_columns_.include(other.turned_columns_);
    rows_.include(other.rows_);
  }

  Window window() const {
    if (rows_.first > rows_.last) return {};
    const Range rows = rows_.widened(margin_).within(size_[1]);
    Range columns = columns_.widened(margin_).within(size_[0]);
    if (period_ != 0) {
      columns = (turned_columns_.length() < columns_.length() ? turned_columns_ : columns_).widened(margin_);
      if (columns.length() >= period_) columns = {0, period_ - 1};
    }
    const std::int64_t first = period_ != 0 ? (columns.first % period_ + period_) % period_ : columns.first;
    return {int(first), int(rows.first), int(columns.length()), int(rows.length())};
  }

 private:
  struct Range {
    std::int64_t first = std::numeric_limits<int>::max(), last = std::numeric_limits<int>::min();

    void include(const Range& other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
    std::int64_t length() const { return last - first + 1; }
    Range widened(int margin) const { return {first - margin, last + margin}; }
    Range within(std::int64_t size) const {
      return {std::max<std::int64_t>(first, 0), std::min(last, size - 1)};
    }
  };

  /// An interpolation's position is shifted back by half a pixel, so its own pixel may be the next.
  int is_shifted() const { return reach_[0] > 0; }

  Range taps(const Cells& cells, int axis) const {
    return {cells[axis][0] - reach_[axis] + is_shifted(), cells[axis][1] + reach_[axis]};
  }

  std::array<int, 2> size_, reach_;
  int period_;
  /// For the neighbours that stand in for a hole at a horizon.
  int margin_;
  /// With the western half of a global source moved to its east, what lies about the seam is narrow.
  Range columns_, turned_columns_, rows_;
};

}  // namespace warpsmith::raster
