// Natural Earth, on a sphere: the polynomials of Šavrič, Jenny, Patterson, Petrovič and Hurni (2011). A point
// above or below the map is taken to lie on its edge, as in PROJ.
#pragma once

#include "projections/math/numerics.h"
#include "projections/pipeline/projection.h"

namespace warpsmith::projections {

class NaturalEarth : public Projection {
 public:
  explicit NaturalEarth(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    return {lam * polynomial(square(phi), width), polynomial(phi, height)};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real top = width[0] * 0.52 * pi, northing = clamp(y, -top, top);
    Real phi = northing;
    const Mask failed = solve_polynomial(height, northing, phi);
    return {x / polynomial(square(phi), width), phi, failed};
  }

  /// x/λ as a polynomial in φ², and y as one in φ.
  std::array<Real, 7> width = {0.8707, -0.131979, -0.013791, 0, 0, 0.003971, -0.001529};
  std::array<Real, 12> height = {0, 1.007226, 0, 0.015085, 0, 0, 0, -0.044475, 0, 0.028874, 0, -0.005916};
};

}  // namespace warpsmith::projections
