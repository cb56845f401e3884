// Natural Earth II, on a sphere: the polynomials of Šavrič, Patterson and Jenny (2015).
// Error: 10 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/polynomial_map.h"

namespace warpsmith::projections {

inline std::unique_ptr<const Projection> make_natearth2(Definition& definition) {
  return std::make_unique<PolynomialMap>(
      PolynomialMap(definition, {0.84719, -0.13063, 0, 0, 0, 0, -0.04515, 0.05494, -0.02326, 0.00331},
                    {0, 1.01183, 0, 0, 0, 0, 0, 0, 0, -0.02625, 0, 0.01926, 0, -0.00396},
                    0.84719 * 0.535117535153096 * pi));
}

inline Family natearth2_family() {
  return {.name = "natearth2",
          .title = "Natural Earth II",
          .make = make_natearth2,
          .example = {"+proj=natearth2 +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
