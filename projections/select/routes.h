// proj_trans scans every box for every point. The outcome is the same throughout each cell between the boxes'
// edges, so the scan is done here once a cell, when planning, and a kernel only has to find a point's cell.
#pragma once

#include "projections/math/cell_map.h"
#include "projections/select/chooser.h"

namespace warpsmith::projections {

/// A route is the cases that a point tries, in 16-bit fields from the low end. `stop` ends it.
inline constexpr int field_bits = 16;
inline constexpr std::int64_t stop = (1 << field_bits) - 1;

struct Routes {
  /// The candidate of each case. Those that no point can reach have none, and are never compiled.
  std::vector<int> candidates;
  /// The first case of each cell's route, and all of it.
  CellMap first, whole;
  int longest;
  /// The cases are in the order of their shares of the area where data is expected, and this many have a
  /// share to speak of.
  int usual;
};

Routes find_routes(const ChoiceRules& rules, Direction direction);

}  // namespace warpsmith::projections
