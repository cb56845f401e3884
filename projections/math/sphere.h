// Directions from the centre of a sphere, and the rotation to an oblique aspect.
#pragma once

#include "projections/math/numerics.h"

namespace warpsmith::projections {

/// A direction from the centre of a sphere, in the axes of the map's origin. `up` is the cosine of the
/// angular distance from that origin.
struct Local {
  Real east, north, up;

  /// 1 + up for a unit vector, accurate near the antipode too.
  Real one_plus_up() const;
};

/// A direction in the sphere's own axes: towards the central meridian, 90° east of it, and the north pole.
struct Global {
  Real x, y, z;

  Real longitude() const { return atan2(y, x); }
  Real latitude() const { return atan2(z, hypot(x, y)); }
  Real latitude_tangent() const { return z / hypot(x, y); }
};

/// The rotation that brings the origin of an azimuthal or oblique projection to the top of the sphere.
struct Aspect {
  enum class Kind { north_pole, south_pole, equatorial, oblique };

  /// An origin within 1e-10 of a pole or the equator is put on it, as in PROJ.
  explicit Aspect(const SinCos& origin_latitude);

  bool is_polar() const { return kind == Kind::north_pole || kind == Kind::south_pole; }
  Local to_local(const SinCos& lam, const SinCos& phi) const;
  Global to_global(const Local& local) const;
  /// For a polar aspect: whether the latitude is within `tolerance` of the other pole.
  Mask at_opposite_pole(const Real& phi, double tolerance) const {
    return origin.sin * phi <= tolerance - half_pi;
  }

  Kind kind = Kind::oblique;
  SinCos origin;
};

}  // namespace warpsmith::projections
