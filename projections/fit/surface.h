// Polynomials in two variables, and how they are fitted to a function of the plane.
#pragma once

#include "projections/math/chebyshev.h"
#include "projections/math/numerics.h"

namespace warpsmith::projections {

/// Σ rows[i][j]·uⁱ·vʲ. No row is longer than the one two before it, and a row may be empty.
using Surface = std::vector<std::vector<double>>;

using PlaneFunction = std::function<Complex(const Real& u, const Real& v)>;
/// Small functions that go with f, given f's own value at the place.
using Companions = std::function<std::vector<Complex>(const Real& u, const Real& v, const Complex& value)>;

/// The shortest surfaces that are within their tolerances of f's two parts, for |u| and |v| up to their
/// reaches. Empty if they would have more than about `most_terms` between them. A pair for each
/// companion follows, within a third of the tolerances.
std::vector<Surface> fit_surfaces(const PlaneFunction& f, const std::array<double, 2>& reach,
                                  const std::array<double, 2>& tolerance, int most_terms,
                                  const Companions& companions = {});

/// Of the first two.
Complex apply_surfaces(std::span<const Surface> surfaces, const Complex& place);

}  // namespace warpsmith::projections
