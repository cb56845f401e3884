// Laborde, for Madagascar: a transverse Mercator of Gauss's conformal sphere, skewed by a complex cubic. PROJ
// uses series for both parts, in both directions, and their truncation is the contract.
// Error: 2 nm forward and 3 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class Laborde : public Projection {
 public:
  explicit Laborde(const Definition& definition)
      : gauss(definition.ellipsoid, definition.lat_0),
        scale(definition.k_0 * gauss.radius),
        chi_0(atan2(gauss.origin.sin, gauss.origin.cos)) {
    definition.parameters.require(definition.lat_0 != 0, "lat_0", "must not be the equator");
    const SinCos azimuth = sincos(2 * definition.parameters.angle("azi", 0));
    skew = {(1 - azimuth.cos) / 12, azimuth.sin / 12};
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const SinCos chi = gauss.to_sphere(phi);
    const Real l = gauss.exponent * lam, l2 = square(l), s2 = square(chi.sin), c2 = square(chi.cos);
    const Complex z = {
        atan2(chi.sin, chi.cos) - chi_0 + l2 * chi.sin * chi.cos * (0.5 + l2 * (5 * c2 - s2) / 24),
        l * chi.cos * polynomial(l2, {1, (c2 - s2) / 6, (5 * square(c2) + s2 * (s2 - 18 * c2)) / 120})};
    const Complex grid = z + skew * z * z * z;
    return {scale * grid.im, scale * grid.re};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Complex grid = {y / scale, x / scale}, bend = skew * grid * grid;
    const Complex z = grid + grid * bend * (Complex{3, 0} * bend - Complex{1, 0});
    const SinCos chi = sincos(chi_0 + z.re);
    const Real tangent = chi.sin / chi.cos, t2 = square(tangent), e2 = square(z.im);
    const Real footpoint = gauss.from_tangent(tangent);
    const Real to_geodetic = gauss.radius / gauss.conformal.ellipsoid.meridional_radius(sin(footpoint));
    const Real sweep = polynomial(-e2, {1, (1 + 2 * t2) / 6, polynomial(t2, {5, 28, 24}) / 120});
    return {z.im * sweep / (gauss.exponent * chi.cos),
            footpoint - to_geodetic * tangent * e2 * (0.5 - e2 * (5 + 3 * t2) / 24)};
  }

  GaussSphere gauss;
  Real scale;
  Real chi_0;    ///< The origin's latitude on the sphere.
  Complex skew;  ///< The cubic's coefficient.
};

inline Family labrd_family() {
  return {.name = "labrd",
          .title = "Laborde",
          .parameters = "azi",
          .make = make_core<Laborde>,
          .example = {"+proj=labrd +lat_0=-18.9 +lon_0=46.4372291666667 +azi=18.9 +k=0.9995 +x_0=400000 "
                      "+y_0=800000 +ellps=intl",
                      {43, -25.6, 50.6, -11.9}},
          .setups = {{"+lat_0=-18.9 +lon_0=46.44 +azi=18.9 +k=0.9995 +ellps=intl", {42, -26, 52, -11}}},
          .picture = {"+lat_0=-18.9 +lon_0=46.4 +azi=18.9", {35, -30, 60, -5}}};
}

}  // namespace warpsmith::projections
