#include "runtime/crs/bounds.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/fail.h"
#include "runtime/crs/extremes.h"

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

bool are_finite(const Outline& images) {
  return std::ranges::all_of(images.x, [](double x) { return std::isfinite(x); });
}

void add_lattice(const Bounds& box, int steps, Outline& points) {
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; j <= steps; ++j) {
      points.x.push_back(std::lerp(box.xmin, box.xmax, static_cast<double>(i) / steps));
      points.y.push_back(std::lerp(box.ymin, box.ymax, static_cast<double>(j) / steps));
    }
  }
}

/// Where one of two neighbours in the lattice at the end of the samples has no image, adds the last point
/// between them that has one.
void add_horizon(int steps, const std::function<Outline(const Outline&)>& images_of, Samples& samples) {
  const std::size_t side = steps + 1, count = samples.points.x.size(), first = count - side * side;
  Outline inside, outside;
  for (std::size_t i = first; i < count; ++i) {
    for (const std::size_t j : {(i - first) % side + 1 < side ? i + 1 : count, i + side}) {
      const bool has_image = std::isfinite(samples.images.x[i]);
      if (j >= count || has_image == std::isfinite(samples.images.x[j])) continue;
      for (const std::size_t k : {i, j}) {
        Outline& end = (k == i) == has_image ? inside : outside;
        end.x.push_back(samples.points.x[k]), end.y.push_back(samples.points.y[k]);
      }
    }
  }
  if (inside.x.empty()) return;
  for (int round = 0; round < 30; ++round) {
    Outline middle = inside;
    for (std::size_t i = 0; i < middle.x.size(); ++i) {
      middle.x[i] = std::midpoint(inside.x[i], outside.x[i]),
      middle.y[i] = std::midpoint(inside.y[i], outside.y[i]);
    }
    const Outline images = images_of(middle);
    for (std::size_t i = 0; i < middle.x.size(); ++i) {
      Outline& end = std::isfinite(images.x[i]) ? inside : outside;
      end.x[i] = middle.x[i], end.y[i] = middle.y[i];
    }
  }
  const auto append = [](Outline& to, const Outline& more) {
    to.x.insert(to.x.end(), more.x.begin(), more.x.end());
    to.y.insert(to.y.end(), more.y.begin(), more.y.end());
  };
  append(samples.images, images_of(inside));
  append(samples.points, inside);
}

/// The longitude opposite the middle of the widest gap between these.
double central_longitude(std::vector<double> longitudes, double turn) {
  std::erase_if(longitudes, [](double longitude) { return !std::isfinite(longitude); });
  for (double& longitude : longitudes) longitude = std::remainder(longitude, turn);
  std::ranges::sort(longitudes);
  longitudes.push_back(longitudes.front() + turn);
  double widest = -1, middle = 0;
  for (std::size_t i = 1; i < longitudes.size(); ++i) {
    const double gap = longitudes[i] - longitudes[i - 1];
    if (gap > widest) widest = gap, middle = longitudes[i] - gap / 2;
  }
  return middle + turn / 2;
}

/// `turn` is 0 unless the images' x is a longitude.
std::optional<Bounds> box_around_image(const Bounds& box, int steps,
                                       const std::function<Outline(const Outline&)>& images_of, double turn) {
  Samples samples{outline_of(box, steps)};
  const Outline ring = images_of(samples.points);
  const std::optional<Bounds> edges = are_finite(ring) ? box_around_ring(ring, {turn}) : std::nullopt;
  // Where a part of the box has no image, the rest may be small.
  const int lattice = edges ? 24 : 128;
  add_lattice(box, lattice, samples.points);
  samples.images = images_of(samples.points);
  if (!box_around(samples.images)) return {};
  add_horizon(lattice, images_of, samples);

  const bool all_round = turn != 0 && edges && edges->xmax - edges->xmin >= turn;
  double centre = 0;
  if (turn != 0) {
    centre = edges ? (edges->xmin + edges->xmax + (edges->xmin > edges->xmax ? turn : 0)) / 2
                   : central_longitude(samples.images.x, turn);
  }
  const auto reach = [&](int side, double x, double y) {
    if (side % 2 == 1) return side < 2 ? -y : y;
    if (all_round) return 0.0;
    // A pole has no longitude.
    if (turn != 0 && std::abs(y) >= turn / 4 * (1 - 1e-12)) return -turn;
    const double along = turn == 0 ? x : std::remainder(x - centre, turn);
    return side < 2 ? -along : along;
  };
  const std::array<Extreme, 4> extremes = find_extremes(box, samples, 1.0 / lattice, images_of, reach);
  const auto reach_of = [&](int side) { return reach(side, extremes[side].image_x, extremes[side].image_y); };

  // The edges' own box is PROJ's answer. It stands unless the image leaves it by more than an edge can bulge
  // between two of its points, or from inside the box.
  bool edges_suffice = edges.has_value();
  for (int side = 0; side < 4 && edges_suffice; ++side) {
    const Extreme& found = extremes[side];
    const bool on_edge =
        found.x == box.xmin || found.x == box.xmax || found.y == box.ymin || found.y == box.ymax;
    const double edge = std::array{edges->xmin, edges->ymin, edges->xmax, edges->ymax}[side];
    const double given = side % 2 == 0 ? reach(side, edge, 0) : reach(side, 0, edge);
    const double size = std::max(reach_of(side) + reach_of((side + 2) % 4), 0.0);
    edges_suffice = reach_of(side) - given <= size * (on_edge ? 3.0 / steps / steps : 1e-9);
  }
  if (edges_suffice) return edges;

  Bounds result = {extremes[0].image_x, extremes[1].image_y, extremes[2].image_x, extremes[3].image_y};
  if (all_round) {
    result.xmin = edges->xmin, result.xmax = edges->xmax;
  } else if (turn != 0 && reach_of(0) + reach_of(2) > 0.999 * turn) {
    result.xmin = -turn / 2, result.xmax = turn / 2;
  }
  return result;
}

/// Whether the north and the south pole lie strictly inside a box of the source. A pole that the source draws
/// as a line, as cylindrical maps do, is not a point inside anything.
std::array<bool, 2> poles_within(const Transformer& transformer, const Bounds& box, const Axes& target,
                                 const TransformOptions& options) {
  const double quarter = target.turn / 4;
  Outline poles = {{0, quarter, 0, quarter}, {quarter, quarter, -quarter, -quarter}};
  if (target.latitude_first) std::swap(poles.x, poles.y);
  TransformOptions back = options;
  back.direction = projections::opposite(options.direction);
  back.strategy.clear();
  transform_in_place(transformer, poles, back);
  // A pole beyond a horizon may be given the place of a point before it.
  Outline images = poles;
  transform_in_place(transformer, images, options);
  const std::vector<double>& latitudes = target.latitude_first ? images.x : images.y;
  const auto within = [&](int i) {
    const double spread = std::hypot(poles.x[i + 1] - poles.x[i], poles.y[i + 1] - poles.y[i]);
    return box.xmin < poles.x[i] && poles.x[i] < box.xmax && box.ymin < poles.y[i] && poles.y[i] < box.ymax &&
           std::abs(latitudes[i]) > quarter * (1 - 1e-6) &&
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
  const auto images_of = [&](Outline points) {
    if (from.geographic() && box != bounds) {
      for (double& longitude : from.latitude_first ? points.y : points.x) {
        if (longitude > from.turn / 2) longitude -= from.turn;
      }
    }
    transform_in_place(transformer, points, plain);
    if (to.latitude_first) std::swap(points.x, points.y);
    return points;
  };
  const std::optional<Bounds> around = box_around_image(box, densify + 1, images_of, to.turn);
  if (!around) {
    fail("no point of the bounds ({}, {}, {}, {}) can be transformed", bounds.xmin, bounds.ymin, bounds.xmax,
         bounds.ymax);
  }
  Bounds result = *around;
  if (!to.geographic() || from.geographic()) return to.latitude_first ? transposed(result) : result;

  const auto [north, south] = poles_within(transformer, box, to, plain);
  if (north) result.ymax = to.turn / 4;
  if (south) result.ymin = -to.turn / 4;
  if (north || south) result.xmin = -to.turn / 2, result.xmax = to.turn / 2;
  return to.latitude_first ? transposed(result) : result;
}

}  // namespace warpsmith::runtime
