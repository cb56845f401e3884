// The steps that move a point with the ground, by its time.
#pragma once

#include "projections/datum/grid_set.h"
#include "projections/datum/topocentric.h"
#include "projections/grids/deformation_model.h"

namespace warpsmith::projections {

/// deformation: geocentric coordinates move for some years at the velocity that a grid gives.
class Deformation : public Step {
 public:
  Deformation(StepParameters& parameters, const Environment& environment);
  void forward(Point& point) const override { apply(Direction::forward, point); }
  void inverse(Point& point) const override { apply(Direction::inverse, point); }
  Kind kind() const override { return Kind::grid; }
  Units input_units() const override { return Units::cartesian; }
  Units output_units() const override { return Units::cartesian; }

 private:
  struct Velocities {
    GridList list;
    GridSet grids;
  };

  void apply(Direction direction, Point& point) const;
  /// In millimetres a year. NaN where the grids have none.
  Vector3 velocity_at(const Vector3& position) const;

  Ellipsoid ellipsoid_;
  /// One set with three channels, or a horizontal and a vertical one.
  std::vector<Velocities> sets_;
  /// The years are fixed, or else count from the epoch to the point's time.
  std::optional<Real> years_;
  Real epoch_;
};

/// defmodel: the sum of several grids of displacements, each times a function of the time (OGC 22-010r4).
class ModelledDeformation : public Step {
 public:
  ModelledDeformation(StepParameters& parameters, const Environment& environment);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Kind kind() const override { return Kind::grid; }
  Units input_units() const override { return grids_.geographic() ? Units::radians : Units::projected; }
  Units output_units() const override { return input_units(); }

 private:
  /// The change of x, y and z. A point up to `margin` degrees outside the model takes that at its edge, and
  /// one further out fails.
  Vector3 change_at(const Real& x, const Real& y, const Real& time, double margin, Mask& failed) const;

  Ellipsoid ellipsoid_;
  std::string path_;
  DeformationModel model_;
  GridSet grids_;
  bool over_;
};

}  // namespace warpsmith::projections
