// Natural Earth, on a sphere: the polynomials of Šavrič, Jenny, Patterson, Petrovič and Hurni (2011).
// Error: 4 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/parallels.h"
#include "projections/families/shared/polynomial_map.h"

namespace warpsmith::projections {

class NaturalEarth : public FastProjection {
 public:
  explicit NaturalEarth(Definition& definition)
      : map(definition, {0.8707, -0.131979, -0.013791, 0, 0, 0.003971, -0.001529},
            {0, 1.007226, 0, 0.015085, 0, 0, 0, -0.044475, 0, 0.028874, 0, -0.005916},
            Real(0.8707) * 0.52 * pi) {}

  Planar forward(const Real& lam, const Real& phi) const override { return map.forward(lam, phi); }
  Geodetic inverse(const Real& x, const Real& y) const override { return map.inverse(x, y); }

  /// The height is nearly stationary at the pole, so a fitted first guess is followed by Newton's method: one
  /// round of it up to 82°.
  Located fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const override {
    const Profile profile(*this);
    const Real target = y.get();
    path.require(abs(target) < profile.pole_height - 1e-3);
    const Real reach = polynomial(82 * degree, map.height);
    Real phi = Series::excess([&](const Real& h) { return profile.latitude(h); }, reach, 3e-10)
                   .odd(clamp(target, -reach, reach));
    std::array<Real, 6> odd, slope;
    for (std::size_t k = 0; k < odd.size(); ++k)
      slope[k] = (2.0 * double(k) + 1) * (odd[k] = map.height[2 * k + 1]);
    odd[0] -= 1;
    path.require(!iterate(8, {phi}, [&] {
      const Real step = fma(phi, polynomial(square(phi), odd), phi - target) / polynomial(square(phi), slope);
      phi -= step;
      return abs(step) > 1e-9;
    }));
    return {x.get() / polynomial(square(phi), map.width), phi};
  }

  PolynomialMap map;
};

inline Family natearth_family() {
  return {.name = "natearth",
          .title = "Natural Earth",
          .make = make_core<NaturalEarth>,
          .fast_path = {.inverse = "on the map, and 0.001 radii or more from a pole"},
          .example = {"+proj=natearth +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
