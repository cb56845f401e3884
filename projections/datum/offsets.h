// The datum steps that are a few constants: affine, geogoffset, vertoffset and molodensky.
#pragma once

#include "projections/datum/helmert.h"

namespace warpsmith::projections {

class Affine : public Step {
 public:
  explicit Affine(StepParameters& parameters);
  void forward(Point& point) const override;
  /// Fails every point when the matrix or the scale of time is singular.
  void inverse(Point& point) const override;

  AffineMap map;
  std::optional<AffineMap> inverse_map;
  Real time_scale, time_offset;
};

/// A step from longitude and latitude to the same.
class GeographicStep : public Step {
 public:
  explicit GeographicStep(StepParameters& parameters) : over(parameters.flag("over")) {}
  Units input_units() const override { return Units::radians; }
  Units output_units() const override { return Units::radians; }

  bool over;  ///< Whether longitudes beyond ±π stay so.
};

class GeographicOffset : public GeographicStep {
 public:
  explicit GeographicOffset(StepParameters& parameters);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;

  Real longitude, latitude, height;  ///< Radians and metres.
};

/// An inclined plane added to heights.
class VerticalOffset : public GeographicStep {
 public:
  explicit VerticalOffset(StepParameters& parameters);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;

 private:
  Real offset_at(const Point& point) const;

  Real lon_0_, lat_0_, offset_;
  Real per_latitude_, per_longitude_;  ///< Metres a radian along the ground.
};

/// A translation of the centre and a change of ellipsoid, to first order.
class Molodensky : public GeographicStep {
 public:
  explicit Molodensky(StepParameters& parameters);
  void forward(Point& point) const override;
  /// Subtracts the shift found at the shifted point, as PROJ does.
  void inverse(Point& point) const override;

 private:
  void shift(Point& point, double sign) const;

  Ellipsoid ellipsoid_;
  Vector3 centre_;
  Real da_, df_;
  bool abridged_;
};

}  // namespace warpsmith::projections
