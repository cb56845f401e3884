// Compact Miller, on a sphere: the polynomial of Jenny, Šavrič and Patterson (2015).
// Error: 5 nm forward and 4 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/shared/polynomial_map.h"

namespace warpsmith::projections {

inline std::unique_ptr<const Projection> make_comill(Definition& definition) {
  return std::make_unique<PolynomialMap>(
      PolynomialMap(definition, {1}, {0, 0.9902, 0, 0.1604, 0, -0.03054}, 0.6000207669862655 * pi));
}

inline Family comill_family() {
  return {.name = "comill",
          .title = "Compact Miller",
          .make = make_comill,
          .example = {"+proj=comill +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
