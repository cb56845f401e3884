// What the conic projections share: the unrolled cone and its standard parallels.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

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

/// Cone::to_plane for a fast path, at the angle n·λ. With h half that angle, x = 2ρ·sin h·cos h and
/// y = rise + 2ρ·sin²h, in which nothing cancels.
Projected on_cone(const Cone& cone, const Real& rise, const Real& n, const Angle& lam);

/// Cone::to_polar for a fast path. The cone is mirrored if need be, so that its apex is in the north. No root
/// is taken, because the conformal and equal-area cones need only ρ².
struct OffCone {
  OffCone(const Cone& cone, HotPath& path, const Scaled& x, const Scaled& y);

  Real east, angle;
  Real radius2, growth;  ///< ρ², and ρ² less the reference radius squared.
};

}  // namespace warpsmith::projections
