// A whole transformation: its candidate pipelines, and the rule that picks one for each point.
#pragma once

#include <optional>

#include "projections/pipeline/pipeline.h"
#include "projections/select/choice.h"

namespace warpsmith::projections {

struct Candidate {
  Pipeline pipeline;
  /// Where the operation is meant to be used (for a pipeline, the caller's area of interest), narrowed by any
  /// area of interest: degrees of longitude from Greenwich, and latitude.
  std::optional<Bounds> area;
  /// The same as a box in the coordinates that go into the pipeline, and in those that come out.
  std::optional<Bounds> source_area, target_area;
};

/// A box in which one candidate is tried first. It is -1 where there is none.
struct Territory {
  int candidate;
  Bounds box;
};

/// Picks among the candidates, point by point. Coordinates are as the pipelines take them.
class Chooser {
 public:
  virtual ~Chooser() = default;
  /// Transforms the point by `run(choice, point)`, and again with another choice where that fails.
  virtual void apply(Direction direction, Point& point,
                     const std::function<void(const Choice&, Point&)>& run) const = 0;
  /// What `apply` tries first.
  virtual Choice first_choice(Direction direction, const Point& point) const = 0;
  /// Where the candidate is the one tried first, in as few comparisons as it can be said.
  virtual Mask is_first_choice(Direction direction, int candidate, const Real& x, const Real& y) const = 0;
  /// Boxes that make up this one. Longitudes beyond ±180° are wrapped first.
  virtual std::vector<Territory> territories(Direction direction, const Bounds& box) const = 0;
};

struct Plan {
  std::vector<Candidate> candidates;
  /// Null when there is one candidate, which every point takes.
  std::shared_ptr<const Chooser> chooser;
  /// What the pipelines take and give. The kernel converts an angular end to the caller's degrees or radians.
  Units source_units = Units::any, target_units = Units::any;
  /// Equal for plans that compute the same function: it keys cached fits. Empty when that cannot be said.
  std::string identity;

  /// False when that would take the inverse of a step that has none.
  bool runs(Direction direction) const {
    for (const Candidate& candidate : candidates) {
      for (const Stage& stage : candidate.pipeline.stages_for(direction)) {
        if (stage.direction == Direction::inverse && !stage.step->has_inverse()) return false;
      }
    }
    return true;
  }
};

}  // namespace warpsmith::projections
