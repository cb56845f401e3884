// New Zealand Map Grid, EPSG method 9811 (Reilly 1973): a complex polynomial in the isometric latitude and
// the longitude. Its ellipsoid and origin are part of the definition, and replace any that are given.
// Error: 2 nm forward and 3 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class NewZealandMapGrid : public Projection {
 public:
  explicit NewZealandMapGrid(Definition& definition) {
    definition.frame.a = Real::uniform(6378388);
    definition.frame.x_0 = Real::uniform(2510000);
    definition.frame.y_0 = Real::uniform(6023150);
    definition.set_central_meridian(173 * degree);
    for (std::size_t k = 1; k < grid.size(); ++k) slope[k - 1] = grid[k] * Complex{static_cast<double>(k), 0};
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Complex z = complex_polynomial({polynomial((phi - lat_0) / unit, to_isometric), lam}, grid);
    return {z.im, z.re};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Complex target = {y, x};
    Complex zeta = target;
    const Mask failed = iterate(20, {zeta.re, zeta.im}, [&] {
      const Complex step = (complex_polynomial(zeta, grid) - target) / complex_polynomial(zeta, slope);
      zeta = zeta - step;
      return needs_another_step(abs(step.re) + abs(step.im));
    });
    return {zeta.im, fma(polynomial(zeta.re, from_isometric), unit, lat_0), failed};
  }

  Real lat_0 = -41 * degree;
  Real unit = degree * 100000 / 3600;  ///< The series count latitude in 10⁵ seconds of arc.
  std::array<Real, 11> to_isometric = {0,           0.6399175073, -0.1358797613, 0.063294409,
                                       -0.02526853, 0.0117879,    -0.0055161,    0.0026906,
                                       -0.001333,   0.00067,      -0.00034};
  std::array<Real, 10> from_isometric = {0,          1.5627014243, 0.5185406398, -0.03333098, -0.1052906,
                                         -0.0368594, 0.007317,     0.01220,      0.00394,     -0.0013};
  std::array<Complex, 7> grid = {{{0, 0},
                                  {0.7557853228, 0},
                                  {0.249204646, 0.003371507},
                                  {-0.001541739, 0.041058560},
                                  {-0.10162907, 0.01727609},
                                  {-0.26623489, -0.36249218},
                                  {-0.6870983, -1.1651967}}};
  std::array<Complex, 6> slope;
};

inline Family nzmg_family() {
  return {.name = "nzmg",
          .title = "New Zealand Map Grid",
          .make = make_core<NewZealandMapGrid>,
          .example = {"+proj=nzmg +lat_0=-41 +lon_0=173 +x_0=2510000 +y_0=6023150 +ellps=intl",
                      {166.4, -47.3, 178.6, -34.1}},
          .setups = {{"+ellps=intl", {166, -48, 179, -34}}},
          .picture = {"", {164, -48, 180, -34}}};
}

}  // namespace warpsmith::projections
