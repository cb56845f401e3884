// The choice of an operation for each point, as proj_trans makes it.
#pragma once

#include "projections/select/plan.h"

namespace warpsmith::projections {

struct ChoiceRules {
  /// In place of a candidate: an operation that cannot be run. A point that comes to it fails.
  static constexpr int refused = -1;

  /// A box in which an operation competes, with what decides between two boxes that hold a point.
  struct Region {
    int candidate = refused;
    /// Closed, in the coordinates of each locator. ±DBL_MAX is no limit.
    Bounds source, target;
    std::optional<double> accuracy;
    /// The extent on the globe, in any unit.
    double size = 0;
    bool offshore = false;  ///< It never displaces an earlier region.
    bool unnamed = false;   ///< On a tie it does not displace a named one.
    bool favoured = false;  ///< On a tie it is not displaced.
  };

  /// How a point of one end is compared with the boxes.
  struct Locator {
    /// Takes the point to the coordinates of the boxes, where they are not its own.
    std::vector<Stage> locate;
    /// The component, 0 or 1, that is a longitude in degrees and is first brought into ±180°.
    std::optional<int> wrapped;
  };

  /// What lets a later region displace an earlier one of the same accuracy.
  enum class Tie { nested_box, smaller_size };

  std::vector<Region> regions;
  /// For a point in no region, or one that has failed in all that it tried.
  int last_resort = refused;
  /// Whether a point that fails tries the next best region, up to three in all, and then the last resort.
  bool retries = true;
  Tie tie = Tie::smaller_size;
  Locator source, target;
};

std::shared_ptr<const Chooser> make_chooser(ChoiceRules rules);

/// The rules that a chooser was made of.
const ChoiceRules& rules_of(const Chooser& chooser);

}  // namespace warpsmith::projections
