#include "projections/step/economy.h"

#include <algorithm>

#include "emit/precision/economy.h"

namespace warpsmith::projections {

double spare_metres(double tolerance, double measured_error) {
  return std::max(0.03 * tolerance, 0.85 * tolerance - measured_error - 0.4 * finest_tolerance);
}

double height_metres(const std::vector<Stage>& stages) {
  double most = 1;
  for (const Stage& stage : stages) {
    if (stage.kind() != Step::Kind::rearrangement) continue;
    Point probe = {1, 1, 1, 1, false};
    stage.apply(probe);
    most *= std::max(1.0, 1 / abs(probe.z).value());
  }
  return most;
}

Mask economized(Point& point, const Leeway& leeway, const std::function<Mask(Point&)>& transform) {
  return emit::economized({point.x, point.y, point.z, point.t}, leeway, [&] { return transform(point); });
}

}  // namespace warpsmith::projections
