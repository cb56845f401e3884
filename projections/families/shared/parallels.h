// Fast paths for the projections with straight parallels, x = λ·width(φ) and y = height(φ). The two functions
// are fitted to the family's own formulas when planning, in a variable in which they are analytic up to the
// pole. Whatever the formulas iterate on or take a root of, the kernel then holds two polynomials.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

/// The two functions, from the equator and with the scales there divided out. Call them with uniforms.
struct Profile {
  explicit Profile(const Projection& projection);

  Real width(const Real& phi) const { return map.forward(1, phi).x / equator_width; }
  Real height(const Real& phi) const { return (map.forward(0, phi).y - equator_y) / equator_slope; }
  Real latitude(const Real& y_from_equator) const { return map.inverse(0, y_from_equator + equator_y).phi; }
  Series width_excess() const;

  const Projection& map;
  Real equator_width, equator_y, equator_slope, pole_height;
};

/// y as a fraction of the pole's. Near the pole the latitude depends on what that lacks of 1, so the gap is
/// computed without rounding the fraction first.
struct Height {
  Height(HotPath& path, const Scaled& y, const Real& pole_height);

  Real fraction, gap;
  Real angle;  ///< asin(fraction).
};

/// Where both functions are analytic in φ: the width is even, and the height odd.
Projected parallels_forward(const Projection& map, const Angle& lam, const Angle& phi);

/// Where y is the length of the meridian, so that φ is analytic in y.
Located meridional_inverse(const Projection& map, HotPath& path, const Scaled& x, const Scaled& y);

/// Where the map is equal-area and the pole is a line. There y has a maximum as a sine has, so φ is not
/// analytic in y, but it is in asin(y / the pole's y).
Located pole_line_inverse(const Projection& map, HotPath& path, const Scaled& x, const Scaled& y);

}  // namespace warpsmith::projections
