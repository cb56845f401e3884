#include "projections/math/cell_map.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace warpsmith::projections {
namespace {

/// Up to this many lines are each compared with the point; more are searched by halving, which needs loads.
constexpr std::size_t most_compared_lines = 10;
constexpr std::size_t most_holes = 4;
/// More buckets than this would cost more in cache lines than they save in steps.
constexpr int bucket_count = 512;
/// Adding this leaves the nearest integer in the low bits of the sum.
constexpr double shifter = 0x1.8p52;

}  // namespace

CellMap::Axis::Axis(std::vector<double> lines) : lines_(std::move(lines)) {
  if (lines_.size() <= most_compared_lines) return;
  // No coordinate is at or above the padding. With this much of it, the compiler sees that no search leaves
  // it.
  std::vector<double> padded = lines_;
  padded.resize(4 * std::bit_floor(lines_.size()), NAN);
  search_table_.emplace(std::move(padded));

  // The lines are put in their buckets by the kernel's own arithmetic. That never decreases as the coordinate
  // grows, so a point is above the lines of all earlier buckets, and below those of all later ones.
  const double scale = (bucket_count - 3) / (lines_.back() - lines_.front());
  const double offset = shifter + 1 - lines_.front() * scale;
  if (!(std::abs(offset - shifter) < 0x1p50)) return;
  std::vector<std::int64_t> counts(bucket_count), first_cells(bucket_count);
  for (const double line : lines_)
    ++counts.at(static_cast<std::size_t>(std::fma(line, scale, offset) - shifter));
  const std::size_t stride = std::bit_floor(static_cast<std::size_t>(std::ranges::max(counts)));
  if (4 * stride > lines_.size()) return;
  std::exclusive_scan(counts.begin(), counts.end(), first_cells.begin(), std::int64_t{0});
  buckets_ = {scale, offset, Table(std::move(first_cells))};
  first_stride_ = stride;
}

Word CellMap::Axis::cell_of(const Real& coordinate) const {
  Word cell = 0;
  if (!search_table_) {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      cell = select_word(coordinate >= Real::uniform(lines_[i]), i + 1, cell);
    }
    return cell;
  }
  // The masks change no index. They tell the compiler that it is small, which halves the work on a GPU.
  const Word mask = search_table_->size() / 2 - 1;
  const bool bucketed = buckets_ && coordinate.is_varying();
  if (bucketed) {
    const UseFormat format(Format::fp64);
    const Word bits =
        to_bits(fma(coordinate, Real::uniform(buckets_->scale), Real::uniform(buckets_->offset)));
    cell = buckets_->first_cells.word(bits & (bucket_count - 1)) & mask;
  }
  for (std::size_t stride = bucketed ? first_stride_ : std::bit_floor(lines_.size()); stride > 0; stride /= 2)
    cell = (cell + select_word(coordinate >= search_table_->real(cell + (stride - 1)), stride, 0)) & mask;
  if (!bucketed) return cell;
  // Beyond the outer lines the bucket was any.
  cell = select_word(coordinate >= Real::uniform(lines_.back()), Word::uniform(lines_.size()) & mask, cell);
  return select_word(coordinate >= Real::uniform(lines_.front()), cell, 0) & mask;
}

Mask CellMap::Axis::within(const Real& coordinate, int first, int end, int known_first, int known_end) const {
  Mask inside = true;
  if (first > known_first) inside &= coordinate >= Real::uniform(lines_[first - 1]);
  if (end < known_end) inside &= coordinate < Real::uniform(lines_[end - 1]);
  return inside;
}

CellMap::CellMap(const std::vector<double>& xs, const std::vector<double>& ys,
                 const std::vector<std::int64_t>& values) {
  const std::size_t width = xs.size() + 1, height = ys.size() + 1;
  std::vector<bool> column_differs(width), row_differs(height);
  for (std::size_t row = 0; row < height; ++row) {
    for (std::size_t column = 0; column < width; ++column) {
      const std::size_t cell = row * width + column;
      if (column == 0 || values[cell] != values[cell - 1]) column_differs[column] = true;
      if (row == 0 || values[cell] != values[cell - width]) row_differs[row] = true;
    }
  }
  const auto kept = [](const std::vector<double>& lines, const std::vector<bool>& differs) {
    std::vector<double> result;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (differs[i + 1]) result.push_back(lines[i]);
    }
    return Axis(std::move(result));
  };
  x_ = kept(xs, column_differs);
  y_ = kept(ys, row_differs);
  for (std::size_t row = 0; row < height; ++row) {
    for (std::size_t column = 0; row_differs[row] && column < width; ++column) {
      if (column_differs[column]) values_.push_back(values[row * width + column]);
    }
  }
  std::vector<std::int64_t> padded = values_;
  padded.resize(std::bit_ceil(padded.size()));
  table_.emplace(std::move(padded));
}

Word CellMap::at(const Real& x, const Real& y) const {
  if (values_.size() == 1) return Word::uniform(values_[0]);
  return table_->word((y_.cell_of(y) * Word::uniform(x_.cells()) + x_.cell_of(x)) & (table_->size() - 1));
}

std::vector<CellMap::Piece> CellMap::pieces(const std::array<double, 2>& low,
                                            const std::array<double, 2>& high) const {
  std::vector<Piece> found;
  for (int row = 0; row < y_.cells(); ++row) {
    if (y_.start(row) > high[1] || y_.start(row + 1) <= low[1]) continue;
    for (int column = 0; column < x_.cells(); ++column) {
      if (x_.start(column) > high[0] || x_.start(column + 1) <= low[0]) continue;
      found.push_back({value(column, row),
                       {std::max(x_.start(column), low[0]), std::max(y_.start(row), low[1])},
                       {std::min(x_.start(column + 1), high[0]), std::min(y_.start(row + 1), high[1])}});
    }
  }
  return found;
}

/// Blocks, which may overlap, that hold the hull's cells of other values and no more. Empty if it takes many.
std::optional<std::vector<CellMap::Block>> CellMap::cover_others(std::int64_t wanted,
                                                                 const Block& hull) const {
  const auto is_free = [&](const Block& block) {
    for (int row = block.bottom; row < block.top; ++row) {
      for (int column = block.left; column < block.right; ++column) {
        if (value(column, row) == wanted) return false;
      }
    }
    return true;
  };
  std::vector<Block> holes;
  for (int row = hull.bottom; row < hull.top; ++row) {
    for (int column = hull.left; column < hull.right; ++column) {
      const auto covers = [&](const Block& hole) {
        return column >= hole.left && column < hole.right && row >= hole.bottom && row < hole.top;
      };
      if (value(column, row) == wanted || std::ranges::any_of(holes, covers)) continue;
      if (holes.size() == most_holes) return {};
      Block hole = {column, column + 1, row, row + 1};
      while (hole.right < hull.right && is_free({hole.right, hole.right + 1, row, row + 1})) ++hole.right;
      while (hole.top < hull.top && is_free({hole.left, hole.right, hole.top, hole.top + 1})) ++hole.top;
      while (hole.left > hull.left && is_free({hole.left - 1, hole.left, row, hole.top})) --hole.left;
      while (hole.bottom > hull.bottom && is_free({hole.left, hole.right, hole.bottom - 1, hole.bottom})) {
        --hole.bottom;
      }
      holes.push_back(hole);
    }
  }
  return holes;
}

Mask CellMap::equals(std::int64_t wanted, const Real& x, const Real& y) const {
  Block hull = {x_.cells(), 0, y_.cells(), 0};
  for (int row = 0; row < y_.cells(); ++row) {
    for (int column = 0; column < x_.cells(); ++column) {
      if (value(column, row) != wanted) continue;
      hull = {std::min(hull.left, column), std::max(hull.right, column + 1), std::min(hull.bottom, row),
              std::max(hull.top, row + 1)};
    }
  }
  if (hull.left >= hull.right) return false;
  const auto holes = cover_others(wanted, hull);
  if (!holes) return at(x, y) == Word::uniform(wanted);

  const auto within = [&](const Block& block, const Block& known) {
    return x_.within(x, block.left, block.right, known.left, known.right) &
           y_.within(y, block.bottom, block.top, known.bottom, known.top);
  };
  Mask inside = within(hull, {0, x_.cells(), 0, y_.cells()});
  for (const Block& hole : *holes) inside &= !within(hole, hull);
  return inside;
}

}  // namespace warpsmith::projections
