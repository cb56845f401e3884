// tinshift: a shift that is known at the vertices of triangles, and linear within each.
#pragma once

#include <mutex>

#include "projections/grids/triangulation.h"
#include "projections/step/environment.h"
#include "projections/step/parameters.h"
#include "projections/step/step.h"

namespace warpsmith::projections {

class TinShift : public Step {
 public:
  TinShift(StepParameters& parameters, const Environment& environment);
  void forward(Point& point) const override { apply(Direction::forward, point); }
  void inverse(Point& point) const override { apply(Direction::inverse, point); }
  Kind kind() const override { return Kind::grid; }

 private:
  class Mesh;

  void apply(Direction direction, Point& point) const;

  std::string path_;
  Triangulation file_;
  /// One for each direction, made when that is first wanted.
  mutable std::array<std::once_flag, 2> made_;
  mutable std::array<std::shared_ptr<const Mesh>, 2> meshes_;
};

}  // namespace warpsmith::projections
