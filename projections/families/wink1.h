// Winkel I, on a sphere: the mean of the sinusoidal and equirectangular projections (Snyder and Voxland
// 1989).
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class WinkelI : public Projection {
 public:
  explicit WinkelI(Definition& definition) : cos_ts(cos(definition.parameters.latitude("lat_ts", 0))) {
    definition.use_sphere();
  }

  Planar forward(const Real& lam, const Real& phi) const override {
    return {0.5 * lam * (cos_ts + cos(phi)), phi};
  }

  Geodetic inverse(const Real& x, const Real& y) const override { return {2 * x / (cos_ts + cos(y)), y}; }

  Real cos_ts;  ///< Of the equirectangular half's standard parallel.
};

inline Family wink1_family() {
  return {.name = "wink1",
          .title = "Winkel I",
          .parameters = "lat_ts",
          .make = make_core<WinkelI>,
          .example = {"+proj=wink1 +R=6371000", most_of_world},
          .setups = {{"+lat_ts=50.46"}}};
}

}  // namespace warpsmith::projections
