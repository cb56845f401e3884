// How the fast paths of azimuthal and oblique projections get onto an auxiliary sphere and off it.
//
// A place at the isometric latitude ψ is the vector (cos λ, sin λ, sinh ψ), whose length is cosh ψ. Rotations
// and arc tangents do not care about length, so nothing is normalized and no latitude is formed on the way.
#pragma once

#include "projections/math/sphere.h"
#include "projections/step/family.h"

namespace warpsmith::projections {

/// The longitude and latitude of a direction of moderate length that is not at a pole.
struct Bearing {
  Bearing(HotPath& path, const Global& direction);

  Real parallel;  ///< The distance from the axis.
  Real longitude, latitude;
};

/// The same for a direction of unit length, where `geodetic` gives the latitude from the sphere's. That
/// latitude over the sphere's sine is a series in the sphere's cosine, so it takes no arc tangent.
Located place_of(HotPath& path, const Global& unit, const RealFunction& geodetic = std::identity());

/// The inverse stereographic projection, as a vector of length 1 + tan²(c/2).
struct Stereogram {
  Stereogram(HotPath& path, const Scaled& x, const Scaled& y, const Real& scale);

  Local local;
  Real length;
};

/// The geodetic colatitude at a radius of the polar stereographic plane, 2·tan(π/4 − χ/2), of up to 2. It is
/// an odd series in that radius.
Real stereographic_colatitude(const ConformalLatitude& conformal, const Real& radius);

/// A point of the ellipsoid on Gauss's conformal sphere.
struct OnSphere {
  OnSphere(const GaussSphere& gauss, HotPath& path, const Angle& lam, const Angle& phi);
  Local seen_from(const Aspect& aspect) const { return aspect.to_local(longitude, {height, 1}); }

  SinCos longitude;
  Real height, length;  ///< sinh ψ and cosh ψ.
};

/// The way back, from a direction of known length.
Located off_sphere(const GaussSphere& gauss, HotPath& path, const Global& direction, const Real& length);

/// The Mercator ordinate, atanh(across / length), of a vector with this component across the central line.
Real across_mercator(HotPath& path, const Real& across, const Real& length);

}  // namespace warpsmith::projections
