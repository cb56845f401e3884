// The steps that read their shift from grids.
#pragma once

#include "projections/datum/grid_set.h"
#include "projections/datum/offsets.h"

namespace warpsmith::projections {

/// hgridshift, vgridshift, and svdgridshift, which is either of them on a compressed grid.
class PlainGridShift : public GeographicStep {
 public:
  PlainGridShift(StepParameters& parameters, const Environment& environment);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Kind kind() const override { return Kind::grid; }
  std::string fast_path_guard(Direction direction) const override;
  void fast_path(Direction direction, HotPath& path) const override;
  const GridSet& grids() const { return grids_; }

 private:
  void apply(Direction direction, Point& point) const;

  GridList list_;
  GridSet grids_;
  Real multiplier_;
  /// With +t_epoch and +t_final the grid is an event, which moves only the points observed before this.
  std::optional<Real> before_;
};

/// gridshift: horizontal, vertical or both, as the files say.
class GridShift : public Step {
 public:
  GridShift(StepParameters& parameters, const Environment& environment);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Kind kind() const override { return Kind::grid; }
  Units input_units() const override { return geographic() ? Units::radians : Units::any; }
  Units output_units() const override { return input_units(); }

 private:
  bool geographic() const {
    return three_d_.geographic() && horizontal_.geographic() && vertical_.geographic();
  }
  void apply(Direction direction, Point& point) const;

  GridList list_;
  GridSet::Interpolation interpolation_;
  GridSet three_d_, horizontal_, vertical_;
  bool shifts_height_, over_;
};

/// xyzgridshift: a geocentric translation that varies from place to place.
class GeocentricGridShift : public Step {
 public:
  GeocentricGridShift(StepParameters& parameters, const Environment& environment);
  void forward(Point& point) const override { apply(multiplier_, grid_at_input_, point); }
  void inverse(Point& point) const override { apply(-multiplier_, !grid_at_input_, point); }
  Kind kind() const override { return Kind::grid; }
  Units input_units() const override { return Units::cartesian; }
  Units output_units() const override { return Units::cartesian; }

 private:
  /// Where the grid is laid out on the side that the point comes to, the place to read it is found by
  /// iteration.
  void apply(const Real& factor, bool grid_at_start, Point& point) const;

  Ellipsoid ellipsoid_;
  GridList list_;
  GridSet grids_;
  Real multiplier_;
  bool grid_at_input_;
};

}  // namespace warpsmith::projections
