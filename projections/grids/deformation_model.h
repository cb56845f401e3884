// The master file of a deformation model (proj.org/operations/transformations/defmodel.html), in JSON.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "projections/grids/shift_grid.h"
#include "warpsmith/transformer.h"

namespace warpsmith::projections {

/// The factor of a component's displacement. Times are in decimal years.
struct TimeFunction {
  struct Knot {
    double time, value;
  };
  /// From `start` on, the value moves from `initial` towards `final`, and stops at `end`.
  struct Relaxation {
    double start, end, years, before, initial, final;
  };

  /// The function is linear between the knots, and steps where two have the same time. Before the first and
  /// after the last it goes on with these slopes.
  std::vector<Knot> knots;
  double slope_before = 0, slope_after = 0;
  /// In place of the knots.
  std::optional<Relaxation> relaxation;
};

struct DeformationModel {
  struct Component {
    Bounds extent;
    std::string grid;
    GridUse use;
    TimeFunction factor;
  };

  /// In degrees, or for projected grids in their unit, as are those of the components.
  Bounds extent;
  double first_time = 0, last_time = 0;
  bool in_degrees = false;
  /// Whether a horizontal displacement is added as a geocentric vector, which is sound near a pole.
  bool geocentric = false;
  /// Those that displace anything.
  std::vector<Component> components;
};

/// Throws InvalidInput, with the name, for a file that is inconsistent, longer than 10 MiB, or has more than
/// 256 components or 256 knots in one.
DeformationModel read_deformation_model(const GridFile& file);

}  // namespace warpsmith::projections
