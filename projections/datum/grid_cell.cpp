// The members of GridSet that work within one cell: its nodes, and the fast path both ways.
#include <algorithm>
#include <utility>

#include "projections/datum/grid_set.h"

namespace warpsmith::projections {
namespace {

/// The surface between a cell's nodes.
struct Bilinear {
  explicit Bilinear(const std::array<Real, 4>& nodes)
      : corner(nodes[0]),
        eastward(nodes[1] - corner),
        northward(nodes[2] - corner),
        twist((nodes[3] - nodes[2]) - eastward) {}

  Real at(const Real& across, const Real& up) const {
    return fma(up, fma(across, twist, northward), fma(across, eastward, corner));
  }

  /// No less than the most that it changes along a side.
  Real change() const { return abs(eastward) + abs(northward) + abs(twist); }

  Real corner, eastward, northward, twist;
};

}  // namespace

Word GridSet::node_at(const Word& patch, const Position& whole) const {
  const Real width = field(patch, last_column) + 1;
  return to_word(fma(whole.row, width, whole.column + field(patch, first_node)));
}

GridSet::Shift GridSet::shift_at(const Word& node) const {
  if (channels_ == 1) return {values_->real(node)};
  if (channels_ == 2) {
    const auto [east, north] = values_->pair(node);
    return {east, north};
  }
  const Word start = node * 3;
  return {values_->real(start), values_->real(start + 1), values_->real(start + 2)};
}

GridSet::Cell GridSet::cell_at(const Word& patch, const Position& at) const {
  Cell cell{{floor(at.column), floor(at.row)}, channels_, {}};
  const Word lower = node_at(patch, cell.corner), upper = lower + to_word(field(patch, last_column) + 1);
  const std::array nodes = {lower, lower + 1, upper, upper + 1};
  for (std::size_t corner = 0; corner < nodes.size(); ++corner) {
    const Shift shift = shift_at(nodes[corner]);
    for (int channel = 0; channel < channels_; ++channel) cell.nodes[channel][corner] = shift[channel];
  }
  return cell;
}

std::optional<std::array<double, 2>> GridSet::finest_cell() const {
  if (std::ranges::count(patches_, -1, &Patch::parent) != 1) return {};
  std::array<double, 2> cell = {INFINITY, INFINITY};
  for (const Patch& patch : patches_)
    cell = {std::min(cell[0], patch.lattice.dx), std::min(cell[1], patch.lattice.dy)};
  return cell;
}

bool GridSet::is_bilinear() const {
  return !empty() && std::ranges::none_of(
                         patches_, [](const Patch& patch) { return patch.biquadratic || patch.rank > 0; });
}

GridSet::Position GridSet::Cell::offset_of(const Position& position) const {
  return {position.column - corner.column, position.row - corner.row};
}

GridSet::Shift GridSet::Cell::at(const Position& offset) const {
  Shift shift;
  for (int channel = 0; channel < channels; ++channel)
    shift[channel] = Bilinear(nodes[channel]).at(offset.column, offset.row);
  return shift;
}

Mask GridSet::has_cell_at(const Word& patch, const Position& at) const {
  return (at.column >= 0) & (at.column < field(patch, last_column)) & (at.row >= 0) &
         (at.row < field(patch, last_row));
}

GridSet::Shift GridSet::fast_shift(HotPath& path, const Real& x, const Real& y, bool inverse) const {
  const Place place = find(x, y);
  if (has_subgrids()) path.require(place.found);
  const Position given = locate(place.patch, x, y);
  path.require(has_cell_at(place.patch, given));
  if (inverse) return fast_shift_back(path, place.patch, given);
  const Cell cell = cell_at(place.patch, given);
  const Shift shift = cell.at(cell.offset_of(given));
  path.require(!is_nan(channels_ == 1 ? shift[0] : shift[0] + shift[1]));
  return shift;
}

/// It starts from the shift at the nearest node, which is so nearly right that the point sought is almost
/// always in the cell that this leads to. The iteration then stays there, and reads nothing more.
GridSet::Shift GridSet::fast_shift_back(HotPath& path, const Word& patch, const Position& given) const {
  const auto moved_back = [&](const Position& from, const Shift& shift) {
    return Position{fma(shift[0], -field(patch, per_x), from.column),
                    fma(shift[1], -field(patch, per_y), from.row)};
  };
  const auto is_within = [](const Position& offset) {
    return (abs(offset.column - 0.5) <= 0.5) & (abs(offset.row - 0.5) <= 0.5);
  };
  const Position guess = moved_back(given, shift_at(node_at(patch, {rint(given.column), rint(given.row)})));
  const Cell cell = cell_at(patch, guess);
  const Position target = cell.offset_of(given);
  const Shift second = cell.at(moved_back(target, cell.at(cell.offset_of(guess))));
  const Position last = moved_back(target, second);
  Shift shift = cell.at(last);

  // In a cell this smooth, so small a step leaves two nanometres, and PROJ's own iteration ends as near.
  constexpr double steepest = 1e-3, last_radians = 3e-13;
  const auto is_smooth = [&](int channel) {
    return Bilinear(cell.nodes[channel]).change() < steepest * field(patch, shorter_side);
  };
  Mask settled = has_cell_at(patch, guess) & is_within(last) & is_smooth(0) & is_smooth(1) &
                 (abs(shift[0] - second[0]) + abs(shift[1] - second[1]) < last_radians);
  // A rougher cell gets PROJ's own rounds, as long as they stay in the cell where they start.
  when_rarely(!settled, {shift[0], shift[1], settled}, [&] {
    const Cell own = cell_at(patch, given);
    shift = own.at(own.offset_of(given));
    settled = true;
    const Mask unfinished = iterate(most_rounds, {shift[0], shift[1], settled}, [&] {
      const Position next = moved_back(own.offset_of(given), shift);
      const Shift before = std::exchange(shift, own.at(next));
      settled = is_within(next);
      const Real moved = square(shift[0] - before[0]) + square(shift[1] - before[1]);
      return settled & (moved > square(Real(last_step_in_radians)));
    });
    settled &= !unfinished;
  });
  path.require(settled);
  return shift;
}

}  // namespace warpsmith::projections
