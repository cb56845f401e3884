// The constructions that several families share: an aspect of the sphere, the unrolled cone, and the inverse
// of a projection that has no formula for one.
#pragma once

#include "projections/math/numerics.h"
#include "projections/pipeline/projection.h"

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

/// A cone, unrolled, on which a parallel is an arc about the apex. Radii have the sign of the cone's
/// constant, negative when the apex is in the south. They are counted from a reference parallel, because a
/// shallow cone's are too long to subtract: `rise` is the reference radius less the point's.
struct Cone {
  struct Polar {
    Real rise, radius, angle;
  };

  Planar to_plane(const Real& rise, const Real& angle) const;
  Polar to_polar(const Real& x, const Real& y) const;

  Real sign;              ///< ±1.
  Real reference_radius;  ///< May be zero.
  Real reference_y;       ///< Where the reference parallel crosses the central meridian.
};

/// +lat_1 and +lat_2 of a conic projection, which must not be opposite.
struct StandardParallels {
  StandardParallels(StepParameters& parameters, bool second_defaults_to_first);
  bool is_secant() const { return static_cast<bool>(abs(lat_1 - lat_2) >= 1e-10); }

  Real lat_1, lat_2;
};

/// Newton's method on `projection.forward`, with a Jacobian of differences. Fails where it does not converge.
Geodetic invert_numerically(const Projection& projection, const Real& x, const Real& y, Geodetic guess);

}  // namespace warpsmith::projections
