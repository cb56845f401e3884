// The grids of one step, as portable code: which patch holds a point, and the shift there.
#pragma once

#include "projections/grids/grid_files.h"
#include "projections/math/cell_map.h"
#include "projections/step/hot_path.h"
#include "projections/step/parameters.h"
#include "warpsmith/transformer.h"

namespace warpsmith::projections {

/// The files that +grids names. A name after @ may be missing; `null` is a grid of zeros that covers
/// everything, and so is a list of which nothing is left.
struct GridList {
  GridList(StepParameters& parameters, const Environment& environment, std::string_view parameter = "grids");

  /// Those that hold anything for this use.
  std::vector<LoadedGrid> load(const GridUse& use, const Environment& environment) const;

  std::vector<std::string> paths;
  bool ends_with_null = false;
};

class GridSet {
 public:
  enum class Interpolation { as_declared, bilinear, biquadratic };
  /// The channels in use; NaN where a node that they need has no data.
  using Shift = std::array<Real, 3>;

  /// The limits of PROJ's iteration for the way back.
  static constexpr int most_rounds = 9;
  static constexpr double last_step_in_radians = 1e-12;

  /// The first of the grids that holds a point counts.
  GridSet(const GridList& list, const GridUse& use, const Environment& environment,
          Interpolation interpolation = Interpolation::as_declared);

  /// Every one of the layers counts, within its extent. Such a set is searched by `for_each_layer`.
  GridSet(std::vector<LoadedGrid> layers, std::span<const Bounds> extents);

  bool empty() const { return patches_.empty(); }
  int channels() const { return channels_; }
  bool geographic() const { return empty() || patches_[0].lattice.geographic; }
  bool has_subgrids() const { return patches_.size() > 1; }
  bool is_near_antimeridian() const { return near_antimeridian_; }
  const std::array<double, 2>& constant() const { return constant_; }
  /// The least width and height of a cell. There is none unless one grid holds all the others, since the gap
  /// between two could have any size.
  std::optional<std::array<double, 2>> finest_cell() const;

  struct Place {
    Word patch;
    Mask found;
  };
  /// A longitude must be within ±π, or hardly beyond.
  Place find(const Real& x, const Real& y) const;
  /// Calls visit(layer, patch) for each layer that holds the point. It may assign the variables.
  void for_each_layer(const Real& x, const Real& y, Variables variables,
                      const std::function<void(const Word&, const Word&)>& visit) const;
  /// Whether the patch can be interpolated there, which it can a ten-thousandth of a cell beyond its edge.
  Mask reaches(const Word& patch, const Real& x, const Real& y) const;
  Mask is_biquadratic(const Word& patch) const;
  /// With `skip_gaps`, the nodes that have data share the weight of those that have none.
  Shift interpolate(const Word& patch, const Real& x, const Real& y, bool skip_gaps = false) const;

  /// Whether every patch holds the values of its nodes, and is interpolated bilinearly.
  bool is_bilinear() const;
  /// Of such a set, for the hot path: the shift at a point, or with `inverse` at the point that a horizontal
  /// shift moves there. It requires that there is one, away from the patch's edges and gaps.
  Shift fast_shift(HotPath& path, const Real& x, const Real& y, bool inverse) const;

 private:
  enum Field {
    west,
    south,
    per_x,
    per_y,
    shorter_side,
    last_column,
    last_row,
    offset,
    first_node,
    rank,
    biquadratic,
    field_count
  };

  /// A position in cells from a patch's south-west node.
  struct Position {
    Real column, row;
  };

  /// The square between four nodes.
  struct Cell {
    Position offset_of(const Position& position) const;
    Shift at(const Position& offset) const;

    Position corner;
    int channels;
    /// For each channel, the nodes at the south-west, south-east, north-west and north-east.
    std::array<std::array<Real, 4>, 3> nodes;
  };

  /// A patch's box at one of the longitudes by which it can be reached. The upper edges are just outside it.
  struct Footprint {
    int patch;
    Bounds box;
  };
  class Canvas;

  void adopt(std::vector<LoadedGrid> grids, Interpolation interpolation);
  void describe_patches();
  /// Of the patches [first, end).
  std::vector<Footprint> footprints(int first, int end, const std::optional<Bounds>& extent) const;
  void map_first_patches();
  void map_layers(const std::vector<int>& ends, std::span<const Bounds> extents);
  double margin(const Lattice& lattice) const;
  Real field(const Word& patch, Field which) const;
  Position locate(const Word& patch, const Real& x, const Real& y) const;
  /// The number, among the nodes of all the patches, of the one at a whole position.
  Word node_at(const Word& patch, const Position& whole) const;
  Shift shift_at(const Word& node) const;
  Mask has_cell_at(const Word& patch, const Position& at) const;
  Shift fast_shift_back(HotPath& path, const Word& patch, const Position& given) const;
  Cell cell_at(const Word& patch, const Position& at) const;
  Shift interpolate_bilinear(const Word& patch, const Position& at, bool skip_gaps) const;
  Shift interpolate_biquadratic(const Word& patch, const Position& at) const;
  Shift interpolate_factors(const Word& patch, const Position& at) const;

  std::vector<Patch> patches_;
  std::optional<Table> values_;
  int channels_ = 0;
  std::array<double, 2> constant_ = {};
  bool vertical_ = false;
  bool near_antimeridian_ = false;
  /// A row of fields for each patch, and the fields in which some patches differ.
  std::vector<double> fields_;
  std::optional<Table> field_table_;
  std::array<bool, field_count> varies_ = {};
  /// To a patch, or for layers to a link: a layer, its patch, and the next link or -1.
  std::optional<CellMap> map_;
  std::optional<Table> links_;
};

}  // namespace warpsmith::projections
