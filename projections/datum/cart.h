// Geodetic coordinates to geocentric ones: +proj=cart and +proj=geocent.
#pragma once

#include "projections/step/catalog.h"
#include "projections/step/strategy.h"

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

inline constexpr Example datum_shift_example = {
    "+proj=pipeline +step +proj=push +v_3 +step +proj=cart +ellps=airy +step +proj=helmert +x=446.448 "
    "+y=-125.157 +z=542.06 +rx=0.15 +ry=0.247 +rz=0.842 +s=-20.489 +convention=position_vector "
    "+step +inv +proj=cart +ellps=WGS84 +step +proj=pop +v_3",
    {-6, 50, 1, 58},
    Bounds{-170, 89, 170, 89.9}};
inline constexpr const char* geocentric_guard = "off the poles and the antimeridian";

class Cart : public Step {
 public:
  explicit Cart(StepParameters& parameters);
  void forward(Point& point) const override;
  void inverse(Point& point) const override;
  Units input_units() const override { return Units::radians; }
  Units output_units() const override { return Units::cartesian; }
  Kind kind() const override { return Kind::geocentric; }
  const Ellipsoid* figure() const override { return &ellipsoid; }
  Known known() const override { return this; }
  std::string fast_path_guard(Direction direction) const override;
  void fast_path(Direction direction, HotPath& path) const override;

  Ellipsoid ellipsoid;
  std::optional<Real> lon_0;  ///< The meridian of the x axis: +lon_0 and +pm together. Empty for Greenwich.
  std::optional<Real> to_meter;  ///< Metres in the unit of the geocentric coordinates. Empty for metres.
};

}  // namespace warpsmith::projections
