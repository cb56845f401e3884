// Biquadratic interpolation is that of NOAA Technical Memorandum NOS NGS 84.
#include "projections/datum/grid_set.h"

#include <algorithm>
#include <numbers>

#include "base/fail.h"

namespace warpsmith::projections {
namespace {

constexpr double turn = 2 * std::numbers::pi;
/// No shift takes a longitude further than this beyond ±π.
constexpr double farthest_longitude = std::numbers::pi + 0.1;

Real mix(const Real& first, const Real& second, const Real& fraction) {
  return fma(fraction, second - first, first);
}

/// The parabola through values at −1, 0 and 1.
Real parabola(const std::array<Real, 3>& values, const Real& at) {
  const Real slope = values[2] - values[0], bend = (values[2] - values[1]) - (values[1] - values[0]);
  return fma(0.5 * at, fma(at, bend, slope), values[1]);
}

}  // namespace

GridList::GridList(StepParameters& parameters, const Environment& environment, std::string_view parameter) {
  for (const std::string& item : parameters.list(parameter)) {
    const bool optional = item.starts_with('@');
    const std::string name = item.substr(optional);
    if (name == "null") {
      ends_with_null = true;
      break;
    }
    std::string path = optional ? find_grid(name, environment) : require_grid(name, environment);
    if (!path.empty()) paths.push_back(std::move(path));
  }
  ends_with_null |= paths.empty();
}

std::vector<LoadedGrid> GridList::load(const GridUse& use, const Environment& environment) const {
  std::vector<LoadedGrid> grids;
  for (const std::string& path : paths) {
    if (LoadedGrid grid = load_grid(path, use, environment); grid.values) grids.push_back(std::move(grid));
  }
  return grids;
}

GridSet::GridSet(const GridList& list, const GridUse& use, const Environment& environment,
                 Interpolation interpolation)
    : vertical_(use.kind == GridUse::Kind::vertical) {
  adopt(list.load(use, environment), interpolation);
  if (use.kind == GridUse::Kind::low_rank) vertical_ = channels_ == 1;
  if (has_subgrids()) map_first_patches();
}

GridSet::GridSet(std::vector<LoadedGrid> layers, std::span<const Bounds> extents) {
  std::vector<int> ends;
  ends.reserve(layers.size());
  for (const LoadedGrid& layer : layers)
    ends.push_back((ends.empty() ? 0 : ends.back()) + std::ssize(layer.patches));
  adopt(std::move(layers), Interpolation::bilinear);
  if (!empty()) map_layers(ends, extents);
}

void GridSet::adopt(std::vector<LoadedGrid> grids, Interpolation interpolation) {
  if (grids.empty()) return;
  share_table(grids);
  values_ = grids[0].values;
  channels_ = grids[0].channels;
  constant_ = grids[0].constant;
  for (const LoadedGrid& grid : grids) {
    if (grid.channels != channels_ || grid.constant != constant_ ||
        grid.patches[0].lattice.geographic != grids[0].patches[0].lattice.geographic) {
      fail("the grids {} and {} are of different kinds", grids[0].path, grid.path);
    }
    const int first = static_cast<int>(patches_.size());
    for (Patch patch : grid.patches) {
      if (patch.parent >= 0) patch.parent += first;
      if (interpolation != Interpolation::as_declared) {
        patch.biquadratic = interpolation == Interpolation::biquadratic;
      }
      patch.biquadratic &= patch.lattice.width >= 3 && patch.lattice.height >= 3;
      patches_.push_back(patch);
    }
  }
  if (patches_.size() > most_rasters) fail<Unsupported>("a step has more than {} subgrids", most_rasters);
  describe_patches();
}

void GridSet::describe_patches() {
  for (const Patch& patch : patches_) {
    const Lattice& lattice = patch.lattice;
    const auto real = [](std::size_t count) { return static_cast<double>(count); };
    fields_.insert(
        fields_.end(),
        {lattice.west, lattice.south, 1 / lattice.dx, 1 / lattice.dy, std::min(lattice.dx, lattice.dy),
         real(lattice.width - 1), real(lattice.height - 1), real(patch.offset),
         real(patch.offset / channels_), real(patch.rank), real(patch.biquadratic)});
    near_antimeridian_ |= lattice.geographic && (lattice.west < farthest_longitude - turn ||
                                                 lattice.east() > turn - farthest_longitude);
  }
  for (std::size_t i = field_count; i < fields_.size(); ++i) {
    varies_[i % field_count] |= fields_[i] != fields_[i % field_count];
  }
  field_table_.emplace(fields_);
}

/// How far outside a patch a point still belongs to it: PROJ's allowance, or for heights rounding alone.
double GridSet::margin(const Lattice& lattice) const {
  return vertical_ ? 1e-14 : (lattice.dx + lattice.dy) * 1e-5;
}

std::vector<GridSet::Footprint> GridSet::footprints(int first, int end,
                                                    const std::optional<Bounds>& extent) const {
  // Later footprints cover earlier ones, so siblings go last to first, each followed by its children.
  std::vector<Footprint> found;
  for (std::vector<int> pending = {-1}; !pending.empty();) {
    const int index = pending.back();
    pending.pop_back();
    for (int child = std::max(index + 1, first); child < end; ++child) {
      if (patches_[child].parent == index) pending.push_back(child);
    }
    if (index < 0) continue;
    const Lattice& lattice = patches_[index].lattice;
    const double rim = margin(lattice);
    Bounds box = {lattice.west - rim, lattice.south - rim, lattice.east() + rim, lattice.north() + rim};
    if (extent) {
      const double apart = (box.xmin + box.xmax - extent->xmin - extent->xmax) / 2;
      const double shift = geographic() ? turn * std::rint(apart / turn) : 0;
      box = {std::max(box.xmin, extent->xmin + shift), std::max(box.ymin, extent->ymin),
             std::min(box.xmax, extent->xmax + shift), std::min(box.ymax, extent->ymax)};
      if (box.xmin >= box.xmax || box.ymin >= box.ymax) continue;
    }
    for (const double shift : {-turn, 0.0, turn}) {
      const Footprint footprint = {index, {box.xmin + shift, box.ymin, box.xmax + shift, box.ymax}};
      const bool reachable =
          footprint.box.xmax >= -farthest_longitude && footprint.box.xmin <= farthest_longitude;
      if (geographic() ? reachable : shift == 0) found.push_back(footprint);
    }
  }
  return found;
}

/// The cells between the edges of some footprints.
class GridSet::Canvas {
 public:
  explicit Canvas(const std::vector<Footprint>& footprints) {
    for (const auto& [patch, box] : footprints) {
      xs_.insert(xs_.end(), {box.xmin, box.xmax});
      ys_.insert(ys_.end(), {box.ymin, box.ymax});
    }
    for (std::vector<double>* lines : {&xs_, &ys_}) {
      std::ranges::sort(*lines);
      lines->erase(std::unique(lines->begin(), lines->end()), lines->end());
    }
  }

  /// For each cell the patch of the last footprint that covers it, or -1.
  std::vector<std::int64_t> paint(const std::vector<Footprint>& footprints) const {
    const auto cell = [](const std::vector<double>& lines, double value) {
      return std::ranges::upper_bound(lines, value) - lines.begin();
    };
    std::vector<std::int64_t> cells((xs_.size() + 1) * (ys_.size() + 1), -1);
    for (const auto& [patch, box] : footprints) {
      for (auto row = cell(ys_, box.ymin); row < cell(ys_, box.ymax); ++row) {
        const auto start = cells.begin() + row * (std::ssize(xs_) + 1);
        std::fill(start + cell(xs_, box.xmin), start + cell(xs_, box.xmax), patch);
      }
    }
    return cells;
  }

  CellMap map(const std::vector<std::int64_t>& cells) const { return {xs_, ys_, cells}; }

 private:
  std::vector<double> xs_, ys_;
};

void GridSet::map_first_patches() {
  const std::vector<Footprint> all = footprints(0, static_cast<int>(patches_.size()), {});
  const Canvas canvas(all);
  map_ = canvas.map(canvas.paint(all));
}

/// Each cell gets a linked list of its patches, one for each layer. Cells share the tails of their lists.
void GridSet::map_layers(const std::vector<int>& ends, std::span<const Bounds> extents) {
  std::vector<std::vector<Footprint>> layers;
  std::vector<Footprint> all;
  for (std::size_t layer = 0; layer < ends.size(); ++layer) {
    layers.push_back(footprints(layer == 0 ? 0 : ends[layer - 1], ends[layer], extents[layer]));
    all.insert(all.end(), layers.back().begin(), layers.back().end());
  }
  const Canvas canvas(all);
  std::vector<std::int64_t> heads = canvas.paint({}), links;
  for (std::int64_t layer = std::ssize(layers) - 1; layer >= 0; --layer) {
    const std::vector<std::int64_t> patches = canvas.paint(layers[layer]);
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> known;
    for (std::size_t cell = 0; cell < heads.size(); ++cell) {
      if (patches[cell] < 0) continue;
      const auto [link, is_new] = known.try_emplace({patches[cell], heads[cell]}, std::ssize(links));
      if (is_new) links.insert(links.end(), {layer, patches[cell], heads[cell]});
      heads[cell] = link->second;
    }
  }
  if (links.empty()) return;
  map_ = canvas.map(heads);
  links_.emplace(std::move(links));
}

void GridSet::for_each_layer(const Real& x, const Real& y, Variables variables,
                             const std::function<void(const Word&, const Word&)>& visit) const {
  if (!links_) return;
  Word link = map_->at(x, y);
  variables.emplace_back(link);
  when(link >= 0, variables, [&] {
    iterate(most_rasters, variables, [&] {
      visit(links_->word(link), links_->word(link + 1));
      link = links_->word(link + 2);
      return link >= 0;
    });
  });
}

Real GridSet::field(const Word& patch, Field which) const {
  if (!varies_[which]) return Real::uniform(fields_[which]);
  return field_table_->real(patch * int{field_count} + int{which});
}

GridSet::Position GridSet::locate(const Word& patch, const Real& x, const Real& y) const {
  Real eastward = x - field(patch, west);
  if (near_antimeridian_) {
    // Of the longitudes a turn apart, the one nearest to the patch's middle.
    const Real half_span = field(patch, last_column) / field(patch, per_x) * 0.5;
    eastward = fma(rint((eastward - half_span) * (1 / two_pi)), -two_pi, eastward);
  }
  return {eastward * field(patch, per_x), (y - field(patch, south)) * field(patch, per_y)};
}

GridSet::Place GridSet::find(const Real& x, const Real& y) const {
  if (empty()) return {0, false};
  if (map_) {
    const Word patch = map_->at(x, y);
    return {patch, patch >= 0};
  }
  const auto [column, row] = locate(0, x, y);
  const Real rim = Real::uniform(margin(patches_[0].lattice));
  const Real rim_x = rim * field(0, per_x), rim_y = rim * field(0, per_y);
  return {0, (column >= -rim_x) & (column <= field(0, last_column) + rim_x) & (row >= -rim_y) &
                 (row <= field(0, last_row) + rim_y)};
}

Mask GridSet::reaches(const Word& patch, const Real& x, const Real& y) const {
  constexpr double rim = 1e-4;
  const auto [column, row] = locate(patch, x, y);
  return (column > -rim) & (column < field(patch, last_column) + rim) & (row > -rim) &
         (row < field(patch, last_row) + rim);
}

Mask GridSet::is_biquadratic(const Word& patch) const {
  return varies_[biquadratic] ? field(patch, biquadratic) != 0 : Mask(patches_[0].biquadratic);
}

GridSet::Shift GridSet::interpolate(const Word& patch, const Real& x, const Real& y, bool skip_gaps) const {
  // Just short of the last node, so that every position has a cell to its north-east.
  constexpr double almost_one = 1 - 0x1p-51;
  const Position free = locate(patch, x, y);
  const Position at = {clamp(free.column, 0, field(patch, last_column) * almost_one),
                       clamp(free.row, 0, field(patch, last_row) * almost_one)};
  if (patches_[0].rank > 0) return interpolate_factors(patch, at);
  Shift shift;
  const Variables variables(shift.begin(), shift.end());
  const Mask curved = is_biquadratic(patch);
  when(curved, variables, [&] { shift = interpolate_biquadratic(patch, at); });
  when(!curved, variables, [&] { shift = interpolate_bilinear(patch, at, skip_gaps); });
  return shift;
}

GridSet::Shift GridSet::interpolate_bilinear(const Word& patch, const Position& at, bool skip_gaps) const {
  const Cell cell = cell_at(patch, at);
  const Position offset = cell.offset_of(at);
  const Real &across = offset.column, &up = offset.row;

  Shift shift = cell.at(offset);
  for (int channel = 0; skip_gaps && channel < channels_; ++channel) {
    const std::array<Real, 4>& nodes = cell.nodes[channel];
    Real& value = shift[channel];
    when_rarely(is_nan(value), {value}, [&] {
      Real sum = 0, total_weight = 0;
      for (int corner = 0; corner < 4; ++corner) {
        const Real weight = (corner % 2 == 1 ? across : 1 - across) * (corner >= 2 ? up : 1 - up);
        const Mask gap = is_nan(nodes[corner]);
        sum += select(gap, 0, weight * nodes[corner]);
        total_weight += select(gap, 0, weight);
      }
      value = sum / total_weight;
    });
  }
  return shift;
}

GridSet::Shift GridSet::interpolate_biquadratic(const Word& patch, const Position& at) const {
  // The window is centred on the nearest node that is not on the edge; halfway goes to the lower one.
  const auto centre = [](const Real& position, const Real& last) {
    return clamp(-floor(0.5 - position), 1, last - 1);
  };
  const Real column = centre(at.column, field(patch, last_column)),
             row = centre(at.row, field(patch, last_row));
  const Real stride = (field(patch, last_column) + 1) * channels_;
  const Word corner = to_word(fma(row - 1, stride, fma(column - 1, channels_, field(patch, offset))));
  const Word row_step = to_word(stride);

  Shift shift;
  for (int channel = 0; channel < channels_; ++channel) {
    std::array<Real, 3> along_rows;
    Word start = corner + channel;
    for (Real& value : along_rows) {
      value = parabola(
          {values_->real(start), values_->real(start + channels_), values_->real(start + 2 * channels_)},
          at.column - column);
      start = start + row_step;
    }
    shift[channel] = parabola(along_rows, at.row - row);
  }
  return shift;
}

/// Interpolating a product of a row's and a column's factor is interpolating each factor on its own.
GridSet::Shift GridSet::interpolate_factors(const Word& patch, const Position& at) const {
  const Real column = floor(at.column), row = floor(at.row);
  const Real across = at.column - column, up = at.row - row;
  const Real terms = field(patch, rank), start = field(patch, offset);
  const Word count = to_word(terms), of_row = to_word(fma(row, terms, start));
  const Word of_column = to_word(fma(fma(column, channels_, field(patch, last_row) + 1), terms, start));

  Shift shift;
  Word term = 0;
  Variables variables(shift.begin(), shift.begin() + channels_);
  variables.emplace_back(term);
  const std::size_t highest = std::ranges::max(patches_, {}, &Patch::rank).rank;
  iterate(static_cast<int>(highest), variables, [&] {
    const Real left = mix(values_->real(of_row + term), values_->real(of_row + count + term), up);
    for (int channel = 0; channel < channels_; ++channel) {
      const Word western = of_column + count * channel + term;
      const Real right = mix(values_->real(western), values_->real(western + count * channels_), across);
      shift[channel] = fma(left, right, shift[channel]);
    }
    term = term + 1;
    return term < count;
  });
  return shift;
}

}  // namespace warpsmith::projections
