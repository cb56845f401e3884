#include "projections/math/ellipsoid.h"

namespace warpsmith::projections {

Ellipsoid::Ellipsoid(const Real& semi_major, const Real& eccentricity_squared)
    : a(Real::uniform(semi_major.quad())), es(Real::uniform(eccentricity_squared.quad())) {
  e = sqrt(es);
  one_es = 1 - es;
  b = a * sqrt(one_es);
  f = es / (1 + sqrt(one_es));
  n = f / (2 - f);
}

Real Ellipsoid::meridional_radius(const Real& sin_phi) const {
  const Real w2 = 1 - es * square(sin_phi);
  return one_es / (w2 * sqrt(w2));
}

}  // namespace warpsmith::projections
