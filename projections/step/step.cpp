#include "projections/step/step.h"

#include "base/fail.h"

namespace warpsmith::projections {

void Stage::apply(Point& point) const {
  if (direction == Direction::forward) return step->forward(point);
  if (!step->has_inverse()) fail("+proj={} has no inverse with these parameters", family);
  step->inverse(point);
}

Stage Stage::inverted() const {
  Stage stage = *this;
  stage.direction = opposite(direction);
  return stage;
}

bool Stage::only_rearranges() const {
  return kind() == Step::Kind::rearrangement || kind() == Step::Kind::meridian || kind() == Step::Kind::stack;
}

}  // namespace warpsmith::projections
