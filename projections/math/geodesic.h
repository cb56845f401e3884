// Geodesics on an ellipsoid of revolution, oblate or prolate, after Karney, "Algorithms for geodesics"
// (2013). A geodesic maps to a great circle of the auxiliary sphere, on which latitudes are parametric and
// azimuths are the same. The arithmetic is fp64 whatever the format in force.
//
// It departs from the paper in two ways. The integrands are replaced by polynomials when planning, with more
// terms for a flatter ellipsoid (arc_integral.h). And the inverse problem is solved for the longitude on the
// sphere, which takes two steps of Newton's method; only next to the antipode is it solved for the azimuth.
#pragma once

#include "projections/math/arc_integral.h"

namespace warpsmith::projections {

class Geodesics {
 public:
  /// A latitude, as the formulas need it.
  struct Parallel {
    SinCos beta;   ///< The parametric latitude. Its cosine is never zero.
    Real stretch;  ///< ds/dσ there, in units of b.
  };

  /// A stretch of a geodesic, as its great circle.
  struct Arc {
    Real clairaut;  ///< cos β sin α, which is the same all along it.
    ArcIntegral::End from, to;
    Real from_stretch, to_stretch;
    SinCos span;
    Real length;  ///< σ, whose sine and cosine are the span.

    /// The azimuths, as vectors whose lengths are cos β.
    SinCos departure() const { return {clairaut, from.rise}; }
    SinCos arrival() const { return {clairaut, to.rise}; }
    /// cos²α₀, the greatest sin²β on the circle.
    Real peak() const;
  };

  struct Path : Arc {
    Real excess;  ///< The azimuth on arrival less that on departure, with a small relative error.
  };

  struct Destination {
    Real lam, phi;   ///< The longitude is counted from the start, and may lie a little beyond ±π.
    SinCos azimuth;  ///< A vector whose length is cos β.
    Mask failed;
  };

  /// From the equatorial radius, which sets the unit of lengths, and the flattening.
  Geodesics(const Real& a, const Real& f);

  Parallel parallel(const SinCos& phi) const;

  /// The inverse problem: the shortest path. `half_lam` is half the difference in longitude, within ±π/2.
  Path between(const Parallel& first, const Parallel& second, const SinCos& half_lam) const;
  /// The same for a difference in longitude and a latitude in radians.
  Path between(const Parallel& first, const Real& lam, const Real& phi) const;

  /// The direct problem.
  Destination at_distance(const Parallel& start, const SinCos& azimuth, const Real& distance) const;
  /// The first point at which reduced_length / scale has the given value.
  Destination at_gnomonic_radius(const Parallel& start, const SinCos& azimuth, const Real& radius) const;

  /// Karney's s12, m12 and M12.
  Real distance(const Arc& arc) const;
  Real reduced_length(const Arc& arc) const;
  Real scale(const Arc& arc) const;
  /// Karney's S12: the area between the path and the equator, positive for one that goes east in the north.
  Real area(const Path& path) const;
  /// Of the whole ellipsoid.
  Real total_area() const { return 4 * pi * authalic_radius2_; }

 private:
  class InverseProblem;

  Real stretch(const Real& sin2_beta) const { return sqrt(fma(second_es_, sin2_beta, 1)); }
  /// How much less longitude the arc spans on the ellipsoid than on the sphere.
  Real longitude_lag(const Arc& arc) const;
  /// What the reduced length and the scale have beyond a sphere's, apart from a factor at the start.
  Real bend(const Arc& arc) const;
  Arc arc_from(const Parallel& start, const SinCos& azimuth, const Real& length) const;
  Destination destination(const Parallel& start, const SinCos& azimuth, const Real& length,
                          const Mask& failed) const;

  Real f_, b_;
  Real second_es_;  ///< e′².
  Real authalic_radius2_;
  /// Karney's I1 − σ, J, I3 − σ and I4, the last with its factors.
  ArcIntegral extra_length_, spread_, extra_lag_, extra_area_;
};

}  // namespace warpsmith::projections
