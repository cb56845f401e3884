// Grids compressed to a few products of a row factor and a column factor, and their file.
#pragma once

#include "projections/grids/shift_grid.h"

namespace warpsmith::projections {

struct CompressedGrid {
  ShiftGrid grid;
  /// Metres, over every node, with the factors as they are stored. Bilinear interpolation mixes four nodes
  /// with positive weights, so the worst error also holds between them.
  double worst_error = 0, rms_error = 0;
};

/// Gives each patch of a horizontal or vertical grid the lowest rank that keeps every node within the bound,
/// in metres. Throws InvalidInput for a grid with missing data, or a bound that floats cannot reach.
CompressedGrid compress_grid(const ShiftGrid& grid, double bound, const std::string& name);

std::string format_low_rank(const CompressedGrid& compressed);
bool is_low_rank(std::string_view bytes);
ShiftGrid parse_low_rank(std::string_view bytes, const std::string& name);

}  // namespace warpsmith::projections
