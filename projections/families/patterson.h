// Patterson cylindrical, on a sphere: the polynomial of Patterson, Šavrič and Jenny (2014).
// Error: 6 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/polynomial_map.h"

namespace warpsmith::projections {

inline std::unique_ptr<const Projection> make_patterson(Definition& definition) {
  return std::make_unique<PolynomialMap>(
      PolynomialMap(definition, {1}, {0, 1.0148, 0, 0, 0, 0.23185, 0, -0.14499, 0, 0.02406}, 1.790857183));
}

inline Family patterson_family() {
  return {.name = "patterson",
          .title = "Patterson cylindrical",
          .make = make_patterson,
          .example = {"+proj=patterson +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
