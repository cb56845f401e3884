// The areas of use of a plan's candidates. One that crosses the antimeridian has its western edge as the
// greater number.
#pragma once

#include "projections/select/plan.h"

namespace warpsmith::projections {

inline bool crosses_antimeridian(const Bounds& box) { return box.xmax < box.xmin || box.ymax < box.ymin; }

/// A box in degrees, made to go on past the antimeridian if it crosses it.
inline Bounds unwrapped(const Bounds& box) {
  return {box.xmin, box.ymin, box.xmax + (box.xmax < box.xmin ? 360 : 0),
          box.ymax + (box.ymax < box.ymin ? 360 : 0)};
}

/// Of an area in degrees.
inline double width_of(const Bounds& area) { return unwrapped(area).xmax - area.xmin; }

/// The narrowest area in degrees that holds both.
Bounds enclose_areas(const Bounds& a, const Bounds& b);

/// A candidate's area as a box in the coordinates that go in.
inline const std::optional<Bounds>& input_of(const Candidate& candidate, Direction direction) {
  return direction == Direction::forward ? candidate.source_area : candidate.target_area;
}

/// The box around the areas, in degrees of longitude and latitude. Empty if no candidate has one. It leaves
/// out small areas that only stick out of the one that the two CRSs share.
std::optional<Bounds> area_of_all(const Plan& plan);
/// The box around the inputs of the same candidates. Of boxes that cross the antimeridian it is the largest.
std::optional<Bounds> input_of_all(const Plan& plan, Direction direction);

/// Whether two candidates have the same stages, and so give the same results.
bool are_twins(const Candidate& a, const Candidate& b);

/// Where in a box a candidate, or a twin of it, is tried first.
struct Share {
  int candidate;
  /// Of the box's size.
  double part;
  Bounds hull;
};

/// The largest comes first. Places that have no candidate count as candidate -1. The box may cross the
/// antimeridian if it is in degrees, or go on past it.
std::vector<Share> shares_of(const Plan& plan, Direction direction, const Bounds& box);

}  // namespace warpsmith::projections
