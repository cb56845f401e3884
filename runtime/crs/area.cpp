// Geometry of areas of use.
#include "runtime/crs/area.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace warpsmith::runtime {

void check_area_of_interest(const Bounds& area) {
  const bool longitudes = std::abs(area.xmin) <= 180 && std::abs(area.xmax) <= 180;
  const bool latitudes = -90 <= area.ymin && area.ymin <= area.ymax && area.ymax <= 90;
  if (!longitudes || !latitudes) {
    fail("the area of interest ({}, {}, {}, {}) is not west, south, east, north in degrees", area.xmin,
         area.ymin, area.xmax, area.ymax);
  }
}

std::optional<Bounds> intersect_areas(const Bounds& a, const Bounds& b) {
  const double south = std::max(a.ymin, b.ymin), north = std::min(a.ymax, b.ymax);
  if (south > north) return {};
  if (a.xmax - a.xmin >= 360) return Bounds{b.xmin, south, b.xmax, north};
  if (b.xmax - b.xmin >= 360) return Bounds{a.xmin, south, a.xmax, north};
  std::optional<Bounds> widest;
  double widest_width = -1;
  for (const double shift : {0.0, -360.0, 360.0}) {
    const double b_west = b.xmin + shift, b_east = unwrapped_east(b) + shift;
    const double width = std::min(unwrapped_east(a), b_east) - std::max(a.xmin, b_west);
    if (width < 0 || width <= widest_width) continue;
    widest_width = width;
    widest = {a.xmin >= b_west ? a.xmin : b.xmin, south, unwrapped_east(a) <= b_east ? a.xmax : b.xmax,
              north};
  }
  return widest;
}

bool area_contains(const Bounds& area, double longitude, double latitude) {
  const double east_of_edge = longitude - area.xmin - 360 * std::floor((longitude - area.xmin) / 360);
  return latitude >= area.ymin && latitude <= area.ymax && east_of_edge <= unwrapped_east(area) - area.xmin;
}

Outline outline_of(const Bounds& box, int steps) {
  const double corner_x[] = {box.xmin, box.xmax, box.xmax, box.xmin, box.xmin};
  const double corner_y[] = {box.ymin, box.ymin, box.ymax, box.ymax, box.ymin};
  Outline outline;
  for (int edge = 0; edge < 4; ++edge) {
    for (int step = 0; step < steps; ++step) {
      const double fraction = static_cast<double>(step) / steps;
      outline.x.push_back(std::lerp(corner_x[edge], corner_x[edge + 1], fraction));
      outline.y.push_back(std::lerp(corner_y[edge], corner_y[edge + 1], fraction));
    }
  }
  return outline;
}

std::optional<Bounds> box_around(const Outline& points) {
  std::optional<Bounds> box;
  for (std::size_t i = 0; i < points.x.size(); ++i) {
    const double x = points.x[i], y = points.y[i];
    if (!std::isfinite(x) || !std::isfinite(y)) continue;
    box = box ? Bounds{std::min(box->xmin, x), std::min(box->ymin, y), std::max(box->xmax, x),
                       std::max(box->ymax, y)}
              : Bounds{x, y, x, y};
  }
  return box;
}

std::optional<Bounds> box_around_ring(Outline ring, const Axes& axes) {
  if (!axes.geographic()) return box_around(ring);
  if (axes.latitude_first) std::swap(ring.x, ring.y);
  std::optional<Bounds> box = box_around(ring);
  if (!box) return {};

  // Follow the ring, counting turns: each step goes the short way round. A point that touches a pole has no
  // longitude to follow, unlike an edge that lies along one.
  const double turn = axes.turn, half_turn = turn / 2, slack = turn * 1e-12;
  struct Longitude {
    double given, unwrapped;
  };
  std::vector<Longitude> path;
  bool whole = true;
  const std::size_t count = ring.x.size();
  const auto at_pole = [&](std::size_t i) {
    return std::abs(std::abs(ring.y[i % count]) - turn / 4) <= slack;
  };
  for (std::size_t i = 0; i < count; ++i) {
    const bool touches_pole = at_pole(i) && !at_pole(i + 1) && !at_pole(i + count - 1);
    if (!std::isfinite(ring.x[i]) || !std::isfinite(ring.y[i]) || touches_pole) {
      whole = false;
      continue;
    }
    const double turns = path.empty() ? 0 : std::rint((path.back().unwrapped - ring.x[i]) / turn);
    path.push_back({ring.x[i], ring.x[i] + turns * turn});
  }
  if (!path.empty()) {
    const auto [west, east] = std::ranges::minmax(path, {}, &Longitude::unwrapped);
    const bool winds = whole && std::abs(path.back().unwrapped - path.front().unwrapped) > half_turn;
    if (winds || east.unwrapped - west.unwrapped >= turn - slack) {
      const bool from_zero = box->xmin >= 0 && box->xmax > half_turn + slack;
      box->xmin = from_zero ? 0 : -half_turn;
      box->xmax = box->xmin + turn;
    } else {
      box->xmin = west.given;
      box->xmax = east.given;
      // An edge that lies on the antimeridian does not cross it.
      if (box->xmin > box->xmax && std::abs(box->xmin - half_turn) <= slack) box->xmin = -half_turn;
      if (box->xmin > box->xmax && std::abs(box->xmax + half_turn) <= slack) box->xmax = half_turn;
    }
  }
  return axes.latitude_first ? transposed(*box) : *box;
}

}  // namespace warpsmith::runtime
