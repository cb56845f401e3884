#include "projections/step/longitude.h"

namespace warpsmith::projections {

void admit_geographic(Point& point, bool over) {
  when_rarely(needs_wrapping(point.x) | (abs(point.y) > half_pi), {point.x, point.y, point.failed}, [&] {
    point.failed |= (abs(point.y) > half_pi + angle_slack) | (abs(point.x) > 10);
    point.y = clamp(point.y, -half_pi, half_pi);
    if (!over) point.x = select(needs_wrapping(point.x), remove_turns(point.x), point.x);
  });
}

}  // namespace warpsmith::projections
