// The world maps that were designed by eye, and published as polynomials in the latitude.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

/// On a sphere. A point above or below the map is taken to lie on its edge, as in PROJ.
class PolynomialMap : public Projection {
 public:
  PolynomialMap(Definition& definition, std::vector<Real> x_terms, std::vector<Real> y_terms,
                const Real& pole)
      : width(std::move(x_terms)), height(std::move(y_terms)), top(pole) {
    definition.use_sphere();
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    return {lam * polynomial(square(phi), width), polynomial(phi, height)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real northing = clamp(y, -top, top);
    Real phi = northing;
    const Mask failed = solve_polynomial(height, northing, phi);
    return {x / polynomial(square(phi), width), phi, failed};
  }

  std::vector<Real> width;   ///< x/λ, in powers of φ².
  std::vector<Real> height;  ///< y, in powers of φ.
  Real top;                  ///< The published y of the pole, which may be rounded.
};

}  // namespace warpsmith::projections
