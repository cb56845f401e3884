// Which candidate each point takes, and the stages that it runs whichever that is.
#pragma once

#include <span>

#include "projections/step/step.h"

namespace warpsmith::projections {

struct Choice {
  /// A position in `candidates`, or beyond them for a point that has none.
  Word index;
  /// The likeliest come first.
  std::span<const int> candidates;
  /// How many of them are likely at all.
  int usual = INT_MAX;

  /// Transforms each point by `run(candidate, point)`; one with no candidate fails, and its x and y are any.
  /// `others` lists every varying value, apart from the point, that `run` reads or assigns.
  void apply(Point& point, Variables others, const std::function<void(int candidate, Point&)>& run) const;
};

/// How many stages all the candidates begin with, and end with. They mostly differ only in the datum shift
/// between two projections, which then need not be compiled, or run by a mixed warp, once for each.
struct SharedStages {
  std::size_t head = 0, tail = 0;
};

struct Plan;

SharedStages find_shared_stages(const Plan& plan, Direction direction);

}  // namespace warpsmith::projections
