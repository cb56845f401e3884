// Linear least squares.
#pragma once

#include <vector>

namespace warpsmith::projections {

/// The c for which the dot products of the rows with c come nearest to the targets.
std::vector<double> least_squares(const std::vector<std::vector<double>>& rows,
                                  const std::vector<double>& targets);

}  // namespace warpsmith::projections
