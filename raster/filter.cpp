#include "raster/filter.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "raster/tiles.h"

namespace warpsmith::raster {
namespace {

constexpr int samples_per_side = 11;

bool holds(const Grid& grid, double column, double row) {
  return column >= 0 && column <= grid.width && row >= 0 && row <= grid.height;
}

/// For each axis of the source, how many of its pixels one pixel of the destination spans at these points.
/// A rotation alone spans 1.
std::array<std::vector<double>, 2> spans_at(const Mapping& mapping, const Points& pixels, bool in_overlap) {
  constexpr double step = 1.0 / 64;
  Points points;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    points.add(pixels.x[i], pixels.y[i]);
    points.add(pixels.x[i] + step, pixels.y[i]);
    points.add(pixels.x[i], pixels.y[i] + step);
  }
  mapping.to_source(points);
  std::array<std::vector<double>, 2> spans;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const double *u = &points.x[3 * i], *v = &points.y[3 * i];
    const double across = std::hypot(u[1] - u[0], u[2] - u[0]), down = std::hypot(v[1] - v[0], v[2] - v[0]);
    const bool overlaps =
        holds(mapping.job.source, u[0], v[0]) && holds(mapping.job.destination, pixels.x[i], pixels.y[i]);
    if (!std::isfinite(across + down) || (in_overlap && !overlaps)) continue;
    spans[0].push_back(across / step);
    spans[1].push_back(down / step);
  }
  return spans;
}

std::array<double, 2> estimate_scale(const Mapping& mapping) {
  const Points of_destination = lattice_over(mapping.job.destination, samples_per_side);
  auto spans = spans_at(mapping, of_destination, true);
  if (spans[0].empty()) {
    // The source may be small enough to lie between those points.
    Points of_source = lattice_over(mapping.job.source, samples_per_side);
    mapping.to_destination(of_source);
    spans = spans_at(mapping, of_source, true);
  }
  if (spans[0].empty()) spans = spans_at(mapping, of_destination, false);
  std::array<double, 2> scale = {1, 1};
  for (int axis = 0; axis < 2 && !spans[0].empty(); ++axis) {
    const auto median = spans[axis].begin() + std::ssize(spans[axis]) / 2;
    std::ranges::nth_element(spans[axis], median);
    // As in GDAL, a factor that is nearly whole counts as whole.
    const double whole = std::max(std::round(*median), 1.0);
    scale[axis] = 1 / (std::abs(*median - whole) < 0.05 ? whole : std::max(*median, 1e-12));
  }
  return scale;
}

}  // namespace

Filter filter_of(const Mapping& mapping) {
  const Job& job = mapping.job;
  Filter filter;
  if (job.resampling == Resampling::nearest || job.resampling == Resampling::average) return filter;
  filter.scale = job.scale ? *job.scale : estimate_scale(mapping);
  const auto [across, down] = filter.scale;
  if (!(across > 0 && down > 0)) fail("the scale ({}, {}) must be positive", across, down);
  const int radius = job.resampling == Resampling::bilinear ? 1 : job.resampling == Resampling::cubic ? 2 : 3;
  const bool widens = job.resampling == Resampling::lanczos || std::min(across, down) <= 0.5;
  for (int axis = 0; axis < 2; ++axis) {
    const double compression = widens ? std::clamp(filter.scale[axis], 4.0 / largest_side, 1.0) : 1;
    filter.compression[axis] = static_cast<float>(compression);
    filter.reach[axis] = static_cast<int>(std::ceil(radius / compression));
  }
  return filter;
}

}  // namespace warpsmith::raster
