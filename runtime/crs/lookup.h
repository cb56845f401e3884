// From what the user names to a plan, through libproj.
#pragma once

#include "projections/select/plan.h"

namespace warpsmith::runtime {

/// What the first two coordinates of one end mean.
struct Axes {
  /// A full turn in the unit that the pipelines use; 0 when the end is not geographic.
  double turn = 0;
  bool latitude_first = false;

  bool geographic() const { return turn != 0; }
};

struct Lookup {
  projections::Plan plan;
  /// The usable ones are the plan's candidates, in the same order.
  std::vector<OperationInfo> operations;
  std::vector<std::string> warnings;
  Axes source_axes, target_axes;
};

Lookup look_up_crs(const std::string& source, const std::string& target, const CrsOptions& options);
Lookup look_up_pipeline(const std::string& text, const std::optional<Bounds>& area_of_interest);

/// Where grids are found: PROJ's search path, under a grid's present name or its former one.
projections::Environment proj_environment();

}  // namespace warpsmith::runtime
