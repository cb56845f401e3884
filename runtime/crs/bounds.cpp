#include "runtime/crs/bounds.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.h"
#include "runtime/crs/area.h"

namespace warpsmith::runtime {
namespace {

using projections::Units;

constexpr int most_densify = 10000;

/// The axes in the caller's unit.
Axes as_called(Axes axes, Units units, bool radians) {
  if (units == Units::degrees || units == Units::radians) axes.turn = radians ? 2 * std::numbers::pi : 360;
  return axes;
}

/// With the eastern edge of a box that crosses the antimeridian moved on by a turn.
Bounds unwrapped(const Bounds& given, const Axes& axes) {
  Bounds box = axes.latitude_first ? transposed(given) : given;
  if (axes.geographic() && box.xmax < box.xmin) box.xmax += axes.turn;
  if (!std::isfinite(box.xmax - box.xmin) || !std::isfinite(box.ymax - box.ymin) || box.xmin > box.xmax ||
      box.ymin > box.ymax) {
    fail("the bounds ({}, {}, {}, {}) must be finite, with each minimum first; only longitudes may wrap",
         given.xmin, given.ymin, given.xmax, given.ymax);
  }
  return axes.latitude_first ? transposed(box) : box;
}

void transform_in_place(const Transformer& transformer, Outline& points, const TransformOptions& options) {
  transformer.transform({points.x, points.y}, {points.x, points.y}, options);
}

/// Whether the north and the south pole lie strictly inside a box of the source. A pole that the source draws
/// as a line, as cylindrical maps do, is not a point inside anything.
std::array<bool, 2> poles_within(const Transformer& transformer, const Bounds& box, const Axes& target,
                                 TransformOptions options) {
  const double quarter = target.turn / 4;
  Outline poles = {{0, quarter, 0, quarter}, {quarter, quarter, -quarter, -quarter}};
  if (target.latitude_first) std::swap(poles.x, poles.y);
  options.direction = options.direction == Direction::forward ? Direction::inverse : Direction::forward;
  options.strategy.clear();
  transform_in_place(transformer, poles, options);
  const auto within = [&](int i) {
    const double spread = std::hypot(poles.x[i + 1] - poles.x[i], poles.y[i + 1] - poles.y[i]);
    return box.xmin < poles.x[i] && poles.x[i] < box.xmax && box.ymin < poles.y[i] && poles.y[i] < box.ymax &&
           spread < 1e-3 * (box.xmax - box.xmin + box.ymax - box.ymin);
  };
  return {within(0), within(2)};
}

}  // namespace

Bounds image_bounds(const Transformer& transformer, const Lookup& lookup, const Bounds& bounds, int densify,
                    const TransformOptions& options) {
  Axes from = as_called(lookup.source_axes, lookup.plan.source_units, options.radians);
  Axes to = as_called(lookup.target_axes, lookup.plan.target_units, options.radians);
  if (options.direction == Direction::inverse) std::swap(from, to);
  // With fewer points, a step along an edge of the whole world could be taken the wrong way round.
  const int least_densify = to.geographic() ? 2 : 0;
  if (densify < least_densify || densify > most_densify) {
    fail("densify is {}, but must be from {} to {}{}", densify, least_densify, most_densify,
         to.geographic() ? " when the result is geographic" : "");
  }
  const Bounds box = unwrapped(bounds, from);

  // So few points are not worth a visit to the GPU.
  TransformOptions plain = options;
  plain.progress = nullptr;
  if (plain.backend == Backend::automatic) plain.backend = Backend::cpu;
  Outline ring = outline_of(box, densify + 1);
  if (from.geographic() && box != bounds) {
    for (double& longitude : from.latitude_first ? ring.y : ring.x) {
      if (longitude > from.turn / 2) longitude -= from.turn;
    }
  }
  transform_in_place(transformer, ring, plain);
  const std::optional<Bounds> around = box_around_ring(ring, to);
  if (!around) {
    fail("no point on the edge of the bounds ({}, {}, {}, {}) can be transformed", bounds.xmin, bounds.ymin,
         bounds.xmax, bounds.ymax);
  }
  if (!to.geographic() || from.geographic()) return *around;

  Bounds result = to.latitude_first ? transposed(*around) : *around;
  const auto [north, south] = poles_within(transformer, box, to, plain);
  if (north) result.ymax = to.turn / 4;
  if (south) result.ymin = -to.turn / 4;
  if (north || south) result.xmin = -to.turn / 2, result.xmax = to.turn / 2;
  return to.latitude_first ? transposed(result) : result;
}

}  // namespace warpsmith::runtime
