// Wagner V, on a sphere: a part of Mollweide's ellipse, like Wagner IV. It is PROJ's form, with constants of
// five decimals and with the latitude not scaled first.
// Error: 12 nm forward and 12 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/wag4.h"

namespace warpsmith::projections {

inline std::unique_ptr<const Projection> make_wag5(Definition& definition) {
  return std::make_unique<TruncatedEllipse>(definition, 0.90977, 1.65014, 3.00896);
}

inline Family wag5_family() {
  return {.name = "wag5",
          .title = "Wagner V",
          .make = make_wag5,
          .example = {"+proj=wag5 +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
