// The formulas that code outside their own file builds on: the guarded strategies, and the fit of a narrow
// zone. Such code needs their constants, and a step hands itself over under its own type.
#pragma once

#include <variant>

namespace warpsmith::projections {

class Cart;
class Geostationary;
class Gnomonic;
class Krovak;
class LambertAzimuthalEqualArea;
class LambertConformalConic;
class Mercator;
class Orthographic;
class Sinusoidal;
class Stereographic;
class TransverseMercator;

using Known =
    std::variant<std::monostate, const Cart*, const Geostationary*, const Gnomonic*, const Krovak*,
                 const LambertAzimuthalEqualArea*, const LambertConformalConic*, const Mercator*,
                 const Orthographic*, const Sinusoidal*, const Stereographic*, const TransverseMercator*>;

}  // namespace warpsmith::projections
