// rHEALPix: Gibb, Raichev and Speth (2013). The four triangles about each of HEALPix's poles are turned about
// their tips into a square, which stands on the quadrant that +north_square or +south_square names.
// Error: 6 nm forward and 5 nm back, at worst in the example's box, against quadruple precision.
#pragma once

#include "projections/families/healpix.h"

namespace warpsmith::projections {

class RearrangedHealpix : public Healpix {
 public:
  explicit RearrangedHealpix(Definition& definition)
      : Healpix(definition),
        north_square(read_square(definition.parameters, "north_square")),
        south_square(read_square(definition.parameters, "south_square")) {}

  Real north_square, south_square;

 private:
  static Real read_square(StepParameters& parameters, const char* name) {
    const int square = parameters.has(name) ? parameters.integer(name) : 0;
    parameters.require(square >= 0 && square <= 3, name, "must be from 0 to 3");
    return Real::uniform(square);
  }

  /// A triangle takes a quarter turn for each quadrant that it lies east of the square.
  Complex place(const InTriangle& point, const Mask& north) const override {
    const Real home = select(north, north_square, south_square), turns = point.quadrant - home;
    const Mask sideways = abs(abs(turns) - 2) == 1, reversed = (turns > 1.5) | ((turns < 0) & (turns > -2.5));
    const Real x = select(sideways, point.depth, point.offset),
               y = select(sideways, point.offset, -point.depth);
    return {middle_of(home) + select(reversed, -x, x), half_pi + select(reversed, -y, y)};
  }

  /// The square's diagonals part the triangles.
  InTriangle find(const Complex& point, const Mask& north) const override {
    const Real home = select(north, north_square, south_square), x = point.re - middle_of(home),
               y = point.im - half_pi;
    const Mask sideways = abs(x) > abs(y);
    const Real depth = select(sideways, x, -y), offset = select(sideways, y, x);
    const Real quadrant = home + select(sideways, 1, 0) + select(depth < 0, 2, 0);
    return {select(quadrant > 3, quadrant - 4, quadrant), select(depth < 0, -offset, offset), abs(depth)};
  }
};

inline Family rhealpix_family() {
  return {.name = "rhealpix",
          .title = "rHEALPix",
          .parameters = "north_square south_square",
          .make = make_core<RearrangedHealpix>,
          .fast_path = {.forward = any_point, .inverse = "on the map"},
          .example = {"+proj=rhealpix +ellps=WGS84", most_of_world},
          .setups = {{""}, {"+north_square=3 +south_square=1 +ellps=WGS84"}}};
}

}  // namespace warpsmith::projections
