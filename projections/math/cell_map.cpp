#include "projections/math/cell_map.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "emit/trace/tracer.h"

namespace warpsmith::projections {
namespace {

/// Up to this many lines are each compared with the point. More need loads.
constexpr std::size_t most_compared_lines = 4;
constexpr std::size_t most_holes = 4;

/// A position is a coordinate in fixed point: its bucket, and below that a fraction of the bucket.
constexpr int position_bits = 32, bucket_bits = 11, fraction_bits = position_bits - bucket_bits;
constexpr std::int64_t bucket_count = 1 << bucket_bits, bucket_width = 1 << fraction_bits;
/// In place of a cell, for a bucket that holds several lines.
constexpr std::int64_t crowded = bucket_count - 1;
/// Adding this leaves the nearest integer in the low bits of the sum.
constexpr double shifter = 0x1.8p52;

/// The stretch that the buckets cover. A line that lies far from all the others, as the edge of the world
/// does, would make them coarse, and is left out.
std::pair<double, double> bucketed_range(std::span<const double> lines) {
  while (lines.size() > most_compared_lines) {
    const double inner = lines[lines.size() - 2] - lines[1];
    const double below = lines[1] - lines.front(), above = lines.back() - lines[lines.size() - 2];
    if (std::max(below, above) <= inner) break;
    lines = lines.subspan(below > above, lines.size() - 1);
  }
  const double margin = (lines.back() - lines.front()) / 8;
  return {lines.front() - margin, lines.back() + margin};
}

}  // namespace

CellMap::Axis::Axis(std::vector<double> lines) : lines_(std::move(lines)) {
  if (lines_.size() <= most_compared_lines) return;
  // No coordinate is at or above the padding. With this much of it, the compiler sees that no search leaves
  // it.
  std::vector<double> padded = lines_;
  padded.resize(4 * std::bit_floor(lines_.size()), NAN);
  search_table_.emplace(std::move(padded));
  if (cells() < crowded) fill_buckets();
}

/// The lines get their positions by the kernel's own arithmetic, which never decreases as the coordinate
/// grows. So a point is above every line with a lower position, and below every line with a higher one.
void CellMap::Axis::fill_buckets() {
  const auto [low, high] = bucketed_range(lines_);
  const double scale = std::ldexp(1 / (high - low), position_bits), offset = shifter - low * scale;
  if (!(std::abs(offset - shifter) < 0x1p50)) return;
  std::vector<double> positions = lines_;
  for (double& position : positions) position = std::fma(position, scale, offset) - shifter;

  // Adding a bucket's entry to a position puts the bucket's first cell in the place of the bucket. From the
  // bucket's line on, the fractions carry into that.
  std::vector<std::int64_t> entries(bucket_count);
  auto next = std::ranges::lower_bound(positions, 0.0);
  for (std::int64_t bucket = 0; bucket < bucket_count; ++bucket) {
    const std::int64_t start = bucket * bucket_width, end = start + bucket_width;
    const auto first = next;
    while (next != positions.end() && *next < static_cast<double>(end)) ++next;
    const std::int64_t cell = next - first > 1 ? crowded : first - positions.begin();
    entries[bucket] =
        cell * bucket_width - start + (next - first == 1 ? end - static_cast<std::int64_t>(*first) : 0);
  }
  buckets_ = {scale, offset, Table(std::move(entries))};
}

Word CellMap::Axis::cell_of(const Real& coordinate) const {
  Word cell = 0;
  if (!search_table_) {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      cell = select_word(coordinate >= Real::uniform(lines_[i]), i + 1, cell);
    }
    return cell;
  }
  // The mask changes no index. It tells the compiler that none leaves the table.
  const Word mask = search_table_->size() / 2 - 1;
  for (std::size_t stride = std::bit_floor(lines_.size()); stride > 0; stride /= 2)
    cell = (cell + select_word(coordinate >= search_table_->real(cell + (stride - 1)), stride, 0)) & mask;
  return cell;
}

Word CellMap::Axis::likely_cell_of(const Real& coordinate, Mask& doubtful) const {
  if (!buckets_ || !coordinate.is_varying() || Tracer::current().is_rare()) return cell_of(coordinate);
  const UseFormat format(Format::fp64);
  const Word bits = to_bits(fma(coordinate, Real::uniform(buckets_->scale), Real::uniform(buckets_->offset)));
  const auto bucket_of = [](const Word& position) {
    return (position >> fraction_bits) & (bucket_count - 1);
  };
  const Word sum = bits + buckets_->entries.word(bucket_of(bits)), cell = bucket_of(sum);
  const Mask beyond = (bits >> position_bits) != (std::bit_cast<std::uint64_t>(shifter) >> position_bits);
  const Mask at_a_line = (sum & (bucket_width - 1)) == 0;
  doubtful |= beyond | at_a_line | (cell == crowded);
  return cell;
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
  const auto place_of = [&](const Word& column, const Word& row) {
    return row * Word::uniform(x_.cells()) + column;
  };
  Mask doubtful = false;
  const Word column = x_.likely_cell_of(x, doubtful), row = y_.likely_cell_of(y, doubtful);
  Word place = place_of(column, row);
  region(Frequency::fallback, doubtful, {place}, [&] {
    const Word exact_column = x_.cell_of(x);
    place = place_of(exact_column, y_.cell_of(y));
  });
  return table_->word(place & (table_->size() - 1));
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

std::optional<Mask> CellMap::plainly_equals(std::int64_t wanted, const Real& x, const Real& y) const {
  Block hull = {x_.cells(), 0, y_.cells(), 0};
  for (int row = 0; row < y_.cells(); ++row) {
    for (int column = 0; column < x_.cells(); ++column) {
      if (value(column, row) != wanted) continue;
      hull = {std::min(hull.left, column), std::max(hull.right, column + 1), std::min(hull.bottom, row),
              std::max(hull.top, row + 1)};
    }
  }
  if (hull.left >= hull.right) return Mask(false);
  const auto holes = cover_others(wanted, hull);
  if (!holes) return std::nullopt;

  const auto within = [&](const Block& block, const Block& known) {
    return x_.within(x, block.left, block.right, known.left, known.right) &
           y_.within(y, block.bottom, block.top, known.bottom, known.top);
  };
  Mask inside = within(hull, {0, x_.cells(), 0, y_.cells()});
  for (const Block& hole : *holes) inside &= !within(hole, hull);
  return inside;
}

Mask CellMap::equals(std::int64_t wanted, const Real& x, const Real& y) const {
  const std::optional<Mask> found = plainly_equals(wanted, x, y);
  return found ? *found : at(x, y) == Word::uniform(wanted);
}

}  // namespace warpsmith::projections
