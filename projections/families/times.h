// The Times projection, on a sphere: Snyder (1993). It has the parallels of Gall's stereographic, and curved
// meridians. Its constants have five decimals, as in PROJ.
// Error: 5 nm forward and 7 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/step/family.h"

namespace warpsmith::projections {

class Times : public Projection {
 public:
  explicit Times(Definition& definition) { definition.use_sphere(); }

  Planar forward(const Real& lam, const Real& phi) const override {
    const Real t = tan(0.5 * phi);
    return {lam * width(t), height * t};
  }

  Geodetic inverse(const Real& x, const Real& y) const override {
    const Real t = y / height;
    return {x / width(t), 2 * atan(t)};
  }

  static Real width(const Real& t) { return fma(square(sin(quarter_pi * t)), -0.34588, 0.74482); }

  Real height = 1.70711;
};

inline Family times_family() {
  return {.name = "times",
          .title = "Times",
          .make = make_core<Times>,
          .example = {"+proj=times +R=6371000", most_of_world}};
}

}  // namespace warpsmith::projections
