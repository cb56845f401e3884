// The grids of one step, as portable code: which patch holds a point, and the shift there.
#pragma once

#include "projections/grids/grid_files.h"
#include "projections/math/cell_map.h"
#include "projections/step/parameters.h"

namespace warpsmith::projections {

/// The files that +grids names. A name after @ may be missing; `null` is a grid of zeros that covers
/// everything, and so is a list of which nothing is left.
struct GridList {
  GridList(StepParameters& parameters, const Environment& environment);

  std::vector<std::string> paths;
  bool ends_with_null = false;
};

class GridSet {
 public:
  enum class Interpolation { as_declared, bilinear, biquadratic };
  /// The channels in use; NaN where a node that they need has no data.
  using Shift = std::array<Real, 3>;

  /// The first of the grids that holds a point counts.
  GridSet(const GridList& list, const GridUse& use, const Environment& environment,
          Interpolation interpolation = Interpolation::as_declared);

  bool empty() const { return patches_.empty(); }
  int channels() const { return channels_; }
  bool geographic() const { return empty() || patches_[0].lattice.geographic; }
  bool has_subgrids() const { return patches_.size() > 1; }
  const std::array<double, 2>& constant() const { return constant_; }

  struct Place {
    Word patch;
    Mask found;
  };
  /// A longitude must be within ±π, or hardly beyond.
  Place find(const Real& x, const Real& y) const;
  /// Whether the patch can be interpolated there, which it can a ten-thousandth of a cell beyond its edge.
  Mask reaches(const Word& patch, const Real& x, const Real& y) const;
  Mask is_biquadratic(const Word& patch) const;
  /// With `skip_gaps`, the nodes that have data share the weight of those that have none.
  Shift interpolate(const Word& patch, const Real& x, const Real& y, bool skip_gaps = false) const;

 private:
  enum Field { west, south, per_x, per_y, last_column, last_row, offset, rank, biquadratic, field_count };

  /// A position in cells from a patch's south-west node.
  struct Position {
    Real column, row;
  };

  void describe_patches();
  void map_patches();
  double margin(const Lattice& lattice) const;
  Real field(const Word& patch, Field which) const;
  Position locate(const Word& patch, const Real& x, const Real& y) const;
  Shift interpolate_bilinear(const Word& patch, const Position& at, bool skip_gaps) const;
  Shift interpolate_biquadratic(const Word& patch, const Position& at) const;
  Shift interpolate_factors(const Word& patch, const Position& at) const;

  std::vector<Patch> patches_;
  std::optional<Table> values_;
  int channels_ = 0;
  std::array<double, 2> constant_ = {};
  bool vertical_;
  bool near_antimeridian_ = false;
  /// A row of fields for each patch, and the fields in which some patches differ.
  std::vector<double> fields_;
  std::optional<Table> field_table_;
  std::array<bool, field_count> varies_ = {};
  std::optional<CellMap> map_;
};

}  // namespace warpsmith::projections
