// The auxiliary latitudes: conformal and isometric, rectifying (meridional distance), and authalic.
//
// The series are those of Karney, "On auxiliary latitudes" (2024), to sixth order in the third flattening as
// in PROJ. On the Earth they are truncated at less than 1e-17 radians. Lengths are in units of a.
#pragma once

#include "projections/math/ellipsoid.h"
#include "projections/math/numerics.h"

namespace warpsmith::projections {

/// to = from + Σ coefficients[k]·sin(2(k + 1)·from)
struct LatitudeSeries {
  enum class Kind {
    geodetic_to_conformal,
    conformal_to_geodetic,
    geodetic_to_rectifying,
    rectifying_to_geodetic,
    geodetic_to_authalic,
    authalic_to_geodetic,
    conformal_to_rectifying,
    rectifying_to_conformal,
  };
  LatitudeSeries(Kind kind, const Ellipsoid& ellipsoid);

  /// to − from
  Real offset(const SinCos& from) const { return sine_series(doubled(from), coefficients); }
  Real operator()(const Real& from) const { return from + sine_series(sincos(2 * from), coefficients); }

  std::array<Real, 6> coefficients;
};

/// The conformal latitude χ and the isometric latitude ψ = asinh(tan χ), in closed form.
struct ConformalLatitude {
  explicit ConformalLatitude(const Ellipsoid& figure) : ellipsoid(figure) {}

  Real isometric(const Real& phi) const;
  /// exp(−ψ): Snyder's t.
  Real half_colatitude_tangent(const Real& phi) const;
  SinCos conformal(const Real& phi) const;
  /// The geodetic latitude, by Newton's method on its tangent (Karney 2011). Infinities give the poles.
  Real from_tangent(const Real& tan_chi) const;
  Real from_isometric(const Real& psi) const { return from_tangent(sinh(psi)); }

  Ellipsoid ellipsoid;
};

/// Gauss's conformal map onto the sphere that fits best at one latitude:
/// ψ' = exponent·ψ + shift and λ' = exponent·λ.
struct GaussSphere {
  GaussSphere(const Ellipsoid& ellipsoid, const Real& lat_0);

  Real isometric(const Real& phi) const { return fma(exponent, conformal.isometric(phi), shift); }
  SinCos to_sphere(const Real& phi) const;
  /// The geodetic latitude, from the tangent of the sphere's.
  Real from_tangent(const Real& tangent) const;

  ConformalLatitude conformal;
  Real exponent, shift, radius;
  SinCos origin;  ///< lat_0 on the sphere.
};

/// Distance along a meridian from the equator: radius·μ, where μ is the rectifying latitude.
struct MeridianArc {
  explicit MeridianArc(const Ellipsoid& ellipsoid);

  Real distance(const Real& phi, const SinCos& trig) const;
  Real distance(const Real& phi) const;
  Real latitude(const Real& distance) const;

  bool sphere;
  Real radius;
  LatitudeSeries to_rectifying, from_rectifying;
};

/// The authalic latitude ξ, and Snyder's q = q_pole·sin ξ.
struct AuthalicLatitude {
  explicit AuthalicLatitude(const Ellipsoid& figure);

  Real q(const Real& sin_phi) const;
  /// Accurate at the poles too, unlike asin(q / q_pole).
  SinCos authalic(const Real& phi) const;
  Real geodetic(const Real& xi) const;
  /// A sine past ±1, or within rounding of it, gives the pole.
  Real from_sine(const Real& sin_xi) const;

  Ellipsoid ellipsoid;
  Real q_pole;
  Real radius;          ///< Of the sphere of equal area.
  bool series_suffice;  ///< False for bodies much flatter than the Earth.
  LatitudeSeries to_authalic, from_authalic;
};

}  // namespace warpsmith::projections
