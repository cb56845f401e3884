// The steps that only rearrange, scale or offset coordinates.
#pragma once

#include <optional>

#include "projections/pipeline/time_units.h"
#include "projections/step/catalog.h"
#include "projections/step/step.h"

namespace warpsmith::projections {

class Noop : public Step {
 public:
  explicit Noop(StepParameters& /*parameters*/) {}
  void forward(Point& /*point*/) const override {}
  void inverse(Point& /*point*/) const override {}
  Kind kind() const override { return Kind::rearrangement; }
};

/// Geographic coordinates, from Greenwich to a meridian of their own.
class LongLat : public Step {
 public:
  explicit LongLat(StepParameters& parameters);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Kind kind() const override { return Kind::meridian; }
  Units input_units() const override { return Units::radians; }
  Units output_units() const override { return Units::radians; }

  Real lon_0;                    ///< Subtracted going forward: +pm and +lon_0 together.
  std::optional<Real> lon_wrap;  ///< The middle of the range of longitudes that come out going forward.
  bool over;
};

/// Geodetic latitude to geocentric.
class GeocentricLatitude : public Step {
 public:
  explicit GeocentricLatitude(StepParameters& parameters)
      : ellipsoid(read_ellipsoid(parameters)), over(parameters.flag("over")) {}
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Units input_units() const override { return Units::radians; }
  Units output_units() const override { return Units::radians; }

  Ellipsoid ellipsoid;
  bool over;
};

class AxisSwap : public Step {
 public:
  explicit AxisSwap(StepParameters& parameters);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Kind kind() const override { return Kind::rearrangement; }
  Units input_units() const override { return units; }
  Units output_units() const override { return units; }

  /// Going forward, component i is component source[i] of the input, negated where negate[i].
  std::array<int, 4> source = {0, 1, 2, 3};
  std::array<bool, 4> negate = {};
  Units units = Units::any;
};

class UnitConvert : public Step {
 public:
  explicit UnitConvert(StepParameters& parameters);
  /// Scales heights only.
  explicit UnitConvert(const Real& height_scale) : z_scale(height_scale) {}
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Kind kind() const override { return time_in == time_out ? Kind::rearrangement : Kind::formula; }
  Units input_units() const override { return from; }
  Units output_units() const override { return to; }

  /// The factors going forward; empty where the units are the same.
  std::optional<Real> xy_scale, z_scale;
  Units from = Units::any, to = Units::any;
  const TimeUnit *time_in = nullptr, *time_out = nullptr;
};

/// `push` saves components and `pop` restores them; each is the other's inverse.
class PushPop : public Step {
 public:
  explicit PushPop(StepParameters& parameters);
  void forward(Point& point) const override { move(point, pushes); }
  void inverse(Point& point) const override { move(point, !pushes); }
  Kind kind() const override { return Kind::stack; }

  bool pushes;
  std::array<bool, 4> components = {};

 private:
  void move(Point& point, bool onto_stack) const;
};

/// Gives components fixed values, in both directions.
class Set : public Step {
 public:
  explicit Set(StepParameters& parameters);
  void forward(Point& point) const override;
  void inverse(Point& point) const override { forward(point); }

  std::array<std::optional<Real>, 4> values;
};

}  // namespace warpsmith::projections
