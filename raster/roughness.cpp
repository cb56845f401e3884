#include "raster/roughness.h"

#include <algorithm>
#include <cmath>

#include "projections/datum/gridshift.h"
#include "projections/select/chooser.h"
#include "raster/cubic.h"
#include "runtime/transformer_state.h"

namespace warpsmith::raster {
namespace {

using projections::Point;
using projections::Stage;

/// The tiles of a block of this many pixels share one measurement of a grid's cells.
constexpr int block_side = 16 * tile_side;
/// In pixels, on average along an edge of a block. Creases two spacings apart would do, and the rest allows
/// for a scale that varies within the block.
constexpr double smallest_cell = 8 * lattice_spacing;

const projections::Plan& plan_of(const Mapping& mapping) {
  return mapping.job.transformer.state().lookup.plan;
}

/// The corners of a block of the destination, in order round it, as a pipeline takes them.
std::vector<Point> corners_of(const Mapping& mapping, const Window& block) {
  const double left = block.column, right = left + block.width, top = block.row, bottom = top + block.height;
  Points corners{{left, right, right, left}, {top, top, bottom, bottom}};
  apply_affine(mapping.job.destination.transform, corners);
  const emit::Real unit = plan_of(mapping).target_units == projections::Units::radians ? emit::degree : 1;
  std::vector<Point> points;
  points.reserve(corners.size());
  for (std::size_t i = 0; i < corners.size(); ++i)
    points.push_back(
        {corners.x[i] * unit, corners.y[i] * unit, 0, mapping.job.epoch.value_or(INFINITY), false});
  return points;
}

/// Whether the cells of a stage's grid are large, given the block's corners as they come to that stage.
bool has_large_cells(const Stage& stage, const Window& block, const std::vector<Point>& corners) {
  const auto* step = dynamic_cast<const projections::PlainGridShift*>(stage.step.get());
  const std::optional<std::array<double, 2>> cell = step ? step->grids().finest_cell() : std::nullopt;
  if (!cell) return false;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point &from = corners[i], &to = corners[(i + 1) % corners.size()];
    const double most_cells = (i % 2 == 0 ? block.width : block.height) / smallest_cell;
    if (from.failed || !(std::abs((to.x - from.x).value()) <= most_cells * (*cell)[0] &&
                         std::abs((to.y - from.y).value()) <= most_cells * (*cell)[1])) {
      return false;
    }
  }
  return true;
}

/// Follows the block's corners through the stages, as far as the last grid.
Roughness measure(const Mapping& mapping, const std::vector<Stage>& stages, const Window& block) {
  auto grids = std::ranges::count(stages, projections::Step::Kind::grid, &Stage::kind);
  if (grids == 0) return Roughness::smooth;
  std::vector<Point> corners = corners_of(mapping, block);
  for (const Stage& stage : stages) {
    if (stage.kind() == projections::Step::Kind::grid) {
      if (!has_large_cells(stage, block, corners)) return Roughness::rough;
      if (--grids == 0) break;
    }
    for (Point& corner : corners) stage.apply(corner);
  }
  return Roughness::creased;
}

}  // namespace

Roughness RoughnessMap::of_candidate(int candidate, int left, int top) const {
  if (candidate == projections::ChoiceRules::refused) return Roughness::smooth;
  const Grid& grid = mapping_.job.destination;
  Window block = {left - left % block_side, top - top % block_side};
  block.width = std::min(block_side, grid.width - block.column);
  block.height = std::min(block_side, grid.height - block.row);
  const std::array key = {candidate, block.column, block.row};
  const std::lock_guard lock(mutex_);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const auto stages = plan_of(mapping_).candidates[candidate].pipeline.stages_for(Direction::inverse);
  return known_[key] = measure(mapping_, stages, block);
}

Roughness RoughnessMap::of_tile(int left, int top) const {
  const auto& chooser = plan_of(mapping_).chooser;
  if (!chooser) return of_candidate(0, left, top);
  const projections::ChoiceRules& rules = rules_of(*chooser);
  // Areas that are not given in the destination's own coordinates could end anywhere.
  if (!rules.target.locate.empty()) return Roughness::rough;

  const double x0 = left - 1.0, x1 = left + 1.0 + tile_side, y0 = top - 1.0, y1 = top + 1.0 + tile_side;
  Points corners{{x0, x1, x0, x1}, {y0, y0, y1, y1}};
  apply_affine(mapping_.job.destination.transform, corners);
  const auto [west, east] = std::ranges::minmax(corners.x);
  const auto [south, north] = std::ranges::minmax(corners.y);
  Roughness worst = Roughness::smooth;
  for (const auto& region : rules.regions) {
    const Bounds& box = region.target;
    if (box.ymax < south || north < box.ymin) continue;
    for (const int turns : {-1, 0, 1}) {
      const double shift = turns * mapping_.destination_turn(), start = box.xmin + shift,
                   end = box.xmax + shift;
      if (east < start || end < west) continue;
      if (!(start < west && east < end && box.ymin < south && north < box.ymax)) return Roughness::rough;
      worst = std::max(worst, of_candidate(region.candidate, left, top));
    }
  }
  return worst;
}

}  // namespace warpsmith::raster
