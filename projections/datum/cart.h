// Geodetic coordinates to geocentric ones: +proj=cart and +proj=geocent.
#pragma once

#include "projections/pipeline/ellipsoid.h"

namespace warpsmith::projections {

struct Vector3 {
  Real x, y, z;
};

/// Metres from the centre, of a place and its height above the ellipsoid.
Vector3 to_geocentric(const Ellipsoid& ellipsoid, const SinCos& lam, const SinCos& phi, const Real& height);

/// The way back, without the longitude, which is atan2(y, x).
struct Meridional {
  /// The latitude is atan2(rise, run); run is never negative.
  Real rise, run;
  Real height;
};

/// One round of Bowring's method (1976), as in PROJ. Within 10 km of the surface it is good to a micrometre;
/// further out it repeats PROJ's error, which reaches centimetres at the height of GNSS satellites.
Meridional from_geocentric(const Ellipsoid& ellipsoid, const Vector3& position);

class Cart : public Step {
 public:
  explicit Cart(StepParameters& parameters);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Units input_units() const override { return Units::radians; }
  Units output_units() const override { return Units::other; }

  /// Neither a meridian nor a unit of its own, as in every datum shift.
  bool is_plain() const { return !lon_0 && !to_meter; }

  Ellipsoid ellipsoid;
  std::optional<Real> lon_0;  ///< The meridian of the x axis: +lon_0 and +pm together. Empty for Greenwich.
  std::optional<Real> to_meter;  ///< Metres in the unit of the geocentric coordinates. Empty for metres.
};

}  // namespace warpsmith::projections
