// The east, north and up of a place, and +proj=topocentric (IOGP Guidance Note 7-2, method 9836).
#pragma once

#include "projections/datum/cart.h"

namespace warpsmith::projections {

/// The axes of the horizon at a longitude and a geodetic latitude.
struct Horizon {
  SinCos lam, phi;

  /// Of a vector's east, north and up, and back.
  Vector3 to_geocentric(const Vector3& local) const;
  Vector3 to_local(const Vector3& geocentric) const;
};

/// Geocentric coordinates to metres east, north and up of an origin.
class Topocentric : public Step {
 public:
  explicit Topocentric(StepParameters& parameters);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Units input_units() const override { return Units::cartesian; }
  Units output_units() const override { return Units::cartesian; }

 private:
  Vector3 origin_;
  Horizon horizon_;
};

}  // namespace warpsmith::projections
