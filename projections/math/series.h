// The series of the fast paths. They are not tabulated: each is the shortest polynomial that matches
// the family's own formula, found when planning, so a sphere's corrections have no terms at all.
#pragma once

#include "projections/math/chebyshev.h"
#include "projections/math/latitude.h"

namespace warpsmith::projections {

/// A tenth of a nanometre on the Earth, in units of its radius.
inline constexpr double series_tolerance = 2e-17;

/// Fits are remembered, so naming a series again costs one evaluation of its function.
class Series {
 public:
  /// f on [low, high], as a polynomial in x.
  static Series of(const RealFunction& f, const Real& low, const Real& high,
                   double tolerance = series_tolerance);
  /// An even f on [−reach, reach], as a polynomial in x².
  static Series even(const RealFunction& f, const Real& reach, double tolerance = series_tolerance);
  /// For an odd f near the identity, the even series f(x)/x − 1.
  static Series excess(const RealFunction& f, const Real& reach, double tolerance = series_tolerance);

  Real operator()(const Real& x) const;
  /// value·(1 + series(x)), in which the series' rounding errors hardly show.
  Real stretch(const Real& value, const Real& x) const;
  /// The odd function whose excess this is.
  Real odd(const Real& x) const { return stretch(x, x); }

 private:
  Series(const RealFunction& f, const Real& low, const Real& high, double tolerance, bool in_square);

  bool in_square_;
  Real centre_;
  std::vector<Real> coefficients_;
};

/// The auxiliary latitudes of latitude.h, without iteration. Latitudes are within ±π/2.
namespace by_series {

SinCos conformal(const Ellipsoid& ellipsoid, const SinCos& phi);
SinCos from_conformal(const Ellipsoid& ellipsoid, const SinCos& chi);
Real from_conformal(const Ellipsoid& ellipsoid, const Real& chi);

/// For cos φ > 0.
Real isometric(const Ellipsoid& ellipsoid, const SinCos& phi);
/// For |ψ| < 700.
Real from_isometric(const Ellipsoid& ellipsoid, const Real& psi);

Real authalic_sine(const AuthalicLatitude& authalic, const Real& sin_phi);
SinCos authalic(const AuthalicLatitude& authalic, const SinCos& phi);
Real from_authalic(const AuthalicLatitude& authalic, const Real& xi);

/// value·ν, where ν is the prime-vertical radius in units of a.
Real times_normal_radius(const Ellipsoid& ellipsoid, const Real& value, const Real& sin_phi);

}  // namespace by_series

/// asinh(rise / run), given length = hypot(rise, run), for run > 0.
Real asinh_of_slope(const Real& rise, const Real& run, const Real& length);

}  // namespace warpsmith::projections
