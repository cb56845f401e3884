// Similarity transformations: +proj=helmert with 3, 7 or 15 parameters or in the plane, and
// +proj=molobadekas.
#pragma once

#include "projections/datum/cart.h"

namespace warpsmith::projections {

/// v ↦ matrix · v + translation.
struct AffineMap {
  std::array<std::array<Real, 3>, 3> matrix;
  std::array<Real, 3> translation;

  Vector3 operator()(const Vector3& v) const;
};

class Helmert : public Step {
 public:
  /// Metres, radians, and a scale that is a factor.
  struct Terms {
    std::array<Real, 3> translation, rotation;
    Real scale;
  };

  explicit Helmert(StepParameters& parameters);
  void forward(Point& point) const override { apply(Direction::forward, point); }
  void inverse(Point& point) const override { apply(Direction::inverse, point); }
  Units input_units() const override { return planar ? Units::projected : Units::cartesian; }
  Units output_units() const override { return input_units(); }

  /// The whole step in one direction at a time in decimal years; an infinite time stands for the step's
  /// epoch. As in PROJ, the inverse rotates by the transpose, which undoes a linearized rotation only to
  /// first order.
  AffineMap map_at(Direction direction, const Real& time) const;

  Terms terms;
  std::optional<Terms> rates;  ///< A year.
  Real epoch;
  std::array<Real, 3> pivot;     ///< The centre of rotation and scaling; zero except in molobadekas.
  bool planar = false;           ///< +theta: rotation[2] turns x and y, and z is left alone.
  bool exact = false;            ///< The rotation is not linearized.
  bool position_vector = false;  ///< Otherwise the angles turn the coordinate frame.

 private:
  void apply(Direction direction, Point& point) const;
  std::array<std::array<Real, 3>, 3> rotation_matrix(const std::array<Real, 3>& angles) const;
};

}  // namespace warpsmith::projections
