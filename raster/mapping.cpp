#include "raster/mapping.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "raster/tiles.h"
#include "runtime/crs/crs_record.h"
#include "runtime/transformer_state.h"

namespace warpsmith::raster {
namespace {

double determinant(const Affine& affine) { return affine.a * affine.e - affine.b * affine.d; }

/// From coordinates to pixels. Longitudes, if there is a `turn`, first move to the grid's side of the Earth.
void undo_affine(const Grid& grid, double turn, Points& points) {
  const auto [a, b, c, d, e, f] = grid.transform;
  const double scale = 1 / determinant(grid.transform), centre = (a * grid.width + b * grid.height) / 2;
  for (std::size_t i = 0; i < points.size(); ++i) {
    double x = points.x[i] - c;
    const double y = points.y[i] - f;
    if (turn != 0 && std::abs(x - centre) > turn / 2) x -= turn * std::round((x - centre) / turn);
    points.x[i] = (e * x - b * y) * scale;
    points.y[i] = (a * y - d * x) * scale;
  }
}

void transform(const Job& job, Direction direction, Points& points) {
  job.transformer.transform({points.x, points.y}, {points.x, points.y}, exact_options(direction, job.epoch));
}

int period_of(const Grid& grid, double turn) {
  // Files often hold a resolution such as 1/120 with only a few digits.
  constexpr double slack = 0.02;
  if (grid.transform.b != 0 || grid.transform.d != 0) return 0;
  const double columns = turn / std::abs(grid.transform.a), whole = std::round(columns);
  return std::abs(columns - whole) <= slack && whole <= grid.width ? static_cast<int>(whole) : 0;
}

}  // namespace

void check_grid(const Grid& grid, const char* role) {
  if (std::min(grid.width, grid.height) < 1 || std::max(grid.width, grid.height) > largest_side) {
    fail("the {} has {} by {} pixels, but each side must have from 1 to {}", role, grid.width, grid.height,
         largest_side);
  }
  const auto [a, b, c, d, e, f] = grid.transform;
  const bool finite = std::isfinite(a + b + c + d + e + f);
  if (!finite || !(std::abs(determinant(grid.transform)) > 1e-12 * (std::abs(a * e) + std::abs(b * d)))) {
    fail("the {}'s transform ({}, {}, {}, {}, {}, {}) is {}", role, a, b, c, d, e, f,
         finite ? "singular: its pixels have no area" : "not finite");
  }
}

void check_axes(const Transformer& transformer) {
  const Description description = transformer.describe();
  const runtime::Request& request = transformer.state().lookup.request;
  const auto check = [&](const EndInfo& end, const std::string& crs) {
    const bool as_declared = request.names_crs() && !request.options.always_xy;
    if (end.latitude_first || (as_declared && runtime::find_crs_record(crs)->north_first))
      fail("a raster needs a transformer that has the easting or longitude first, as with always_xy");
    if (end.kind == EndInfo::Kind::geocentric) fail("a raster cannot lie in a geocentric CRS");
  };
  check(description.input, request.source);
  check(description.output, request.target);
}

Points lattice_over(const Grid& grid, int side) {
  Points points;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column)
      points.add((column + 0.5) * grid.width / side, (row + 0.5) * grid.height / side);
  }
  return points;
}

void apply_affine(const Affine& affine, Points& points) {
  const auto [a, b, c, d, e, f] = affine;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double column = points.x[i], row = points.y[i];
    points.x[i] = a * column + b * row + c;
    points.y[i] = d * column + e * row + f;
  }
}

TransformOptions exact_options(Direction direction, std::optional<double> epoch) {
  return {
      .direction = direction, .strategy = "general", .epoch = epoch, .backend = Backend::cpu, .threads = 1};
}

Mapping::Mapping(const Job& given) : job(given) {
  check_grid(job.source, "source");
  check_grid(job.destination, "destination");
  const projections::Plan& plan = job.transformer.state().lookup.plan;
  if (!plan.runs(Direction::inverse)) {
    fail<Unsupported>("a warp goes from the destination back to the source, and this job has no inverse");
  }
  check_axes(job.transformer);
  const Description description = job.transformer.describe();
  source_turn_ = description.input.turn;
  destination_turn_ = description.output.turn;
  period = period_of(job.source, source_turn_);
  if (job.resampling != Resampling::average && plan.runs(Direction::forward)) {
    const double width = job.source.width, height = job.source.height;
    may_have_rim =
        std::ranges::count(beyond_horizon({{0, width, 0, width}, {0, 0, height, height}}), true) > 0;
  }
}

void Mapping::to_source(Points& points) const {
  apply_affine(job.destination.transform, points);
  transform(job, Direction::inverse, points);
  undo_affine(job.source, source_turn_, points);
}

void Mapping::to_destination(Points& points) const {
  apply_affine(job.source.transform, points);
  transform(job, Direction::forward, points);
  undo_affine(job.destination, destination_turn_, points);
}

std::vector<bool> Mapping::beyond_horizon(Points points) const {
  to_destination(points);
  std::vector<bool> beyond(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) beyond[i] = !std::isfinite(points.x[i] + points.y[i]);
  return beyond;
}

std::array<double, 2> Mapping::nearest_copy(std::array<double, 2> position,
                                            std::array<double, 2> other) const {
  const Affine& affine = job.source.transform;
  const double turns =
      (affine.a * (position[0] - other[0]) + affine.b * (position[1] - other[1])) / source_turn_;
  // The corners of a pixel that goes all round the Earth are half a turn from its centre, and stay so.
  if (!(std::abs(turns) > 0.5 + 1e-9)) return position;
  const double shift = std::round(turns) * source_turn_ / determinant(affine);
  return {position[0] - affine.e * shift, position[1] + affine.d * shift};
}

}  // namespace warpsmith::raster
