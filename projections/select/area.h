// The areas of use of a plan's candidates. One that crosses the antimeridian has its western edge as the
// greater number.
#pragma once

#include "projections/select/plan.h"

namespace warpsmith::projections {

inline bool crosses_antimeridian(const Bounds& box) { return box.xmax < box.xmin || box.ymax < box.ymin; }

/// Of an area in degrees.
inline double width_of(const Bounds& area) {
  return area.xmax - area.xmin + (area.xmax < area.xmin ? 360 : 0);
}

/// A candidate's area as a box in the coordinates that go in.
inline const std::optional<Bounds>& input_of(const Candidate& candidate, Direction direction) {
  return direction == Direction::forward ? candidate.source_area : candidate.target_area;
}

/// The box around all the areas, in degrees of longitude and latitude. Empty if no candidate has one.
std::optional<Bounds> area_of_all(const Plan& plan);
/// The box around all the inputs. Of boxes that cross the antimeridian it is the largest.
std::optional<Bounds> input_of_all(const Plan& plan, Direction direction);

}  // namespace warpsmith::projections
