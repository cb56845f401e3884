// Goode's interrupted homolosine, cut through the continents so that the oceans stay whole. It is meant for
// +lon_0=-160.
// Error: 6 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/igh.h"

namespace warpsmith::projections {

inline std::unique_ptr<const Projection> make_igh_o(Definition& definition) {
  return std::make_unique<InterruptedHomolosine>(
      definition, InterruptedHomolosine::Layout{.north = {{-180, -140}, {-90, -10}, {60, 130, true}},
                                                .south = {{-180, -110}, {-60, 20}, {90, 150, true}},
                                                .overlaps = {{20, {90, -90, 100, -40}}}});
}

inline Family igh_o_family() {
  return {.name = "igh_o",
          .title = "Goode's interrupted homolosine, oceanic view",
          .make = make_igh_o,
          .fast_path = {.forward = any_point, .inverse = "inside a lobe"},
          .example = {"+proj=igh_o +lon_0=-160 +R=6371000", most_of_world},
          .setups = {{""}, {"+lon_0=-160 +R=6371000", {-179, -89, 179, 89}}}};
}

}  // namespace warpsmith::projections
