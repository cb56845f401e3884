// Polynomial approximation in quadruple precision, by interpolation at Chebyshev nodes.
#pragma once

#include <optional>
#include <vector>

#include "projections/math/portable.h"

namespace warpsmith::projections {

using Quads = std::vector<Quad>;

inline Quad magnitude(Quad x) { return x < 0 ? -x : x; }

/// The zeros of T_count, which lie inside (−1, 1).
Quads chebyshev_nodes(int count);

/// The c for which Σ c[k]·T_k(t) takes the values at the nodes.
Quads chebyshev_coefficients(const Quads& values);

/// The coefficients of Σ c[k]·T_k(x / half_width) in powers of x.
Quads to_powers(const Quads& c, Quad half_width);

/// How many of the terms, whose sizes these are, must stay for the rest to sum to less than the tolerance.
/// Empty unless the last two can go, which is the evidence that the series has converged.
std::optional<int> terms_needed(const Quads& sizes, double tolerance);

/// A polynomial about the middle of the interval on which it holds.
struct Curve {
  double centre = 0, half_width = 0;
  std::vector<double> coefficients;
};

using RealFunction = std::function<Real(const Real&)>;

/// The shortest curve within the tolerance of f, whose length is a multiple of `granularity`; empty when it
/// would take about `most_terms` or more. f is called outside any trace.
std::optional<Curve> fit_curve(const RealFunction& f, double low, double high, double tolerance,
                               int most_terms, int granularity = 1);

std::vector<Real> as_uniforms(const std::vector<double>& numbers);

}  // namespace warpsmith::projections
