#include "projections/select/area.h"

#include <algorithm>
#include <cmath>

namespace warpsmith::projections {
namespace {

Bounds joined(const Bounds& a, const Bounds& b) {
  // Where b begins when it is turned to lie as near to a as it can.
  const double start = b.xmin + 360 * std::rint((a.xmin - b.xmin + (width_of(a) - width_of(b)) / 2) / 360);
  const double west = std::min(a.xmin, start), east = std::max(a.xmin + width_of(a), start + width_of(b));
  const double south = std::min(a.ymin, b.ymin), north = std::max(a.ymax, b.ymax);
  if (east - west >= 360) return {-180, south, 180, north};
  return {west < -180 ? west + 360 : west, south, east > 180 ? east - 360 : east, north};
}

}  // namespace

std::optional<Bounds> area_of_all(const Plan& plan) {
  std::optional<Bounds> all;
  for (const Candidate& candidate : plan.candidates) {
    if (candidate.area) all = all ? joined(*all, *candidate.area) : candidate.area;
  }
  return all;
}

std::optional<Bounds> input_of_all(const Plan& plan, Direction direction) {
  std::optional<Bounds> all, largest_crossing;
  double largest = 0;
  for (const Candidate& candidate : plan.candidates) {
    const std::optional<Bounds>& box = input_of(candidate, direction);
    if (!box || !candidate.area) continue;
    const double size = width_of(*candidate.area) * (candidate.area->ymax - candidate.area->ymin);
    if (crosses_antimeridian(*box) && size > largest) largest_crossing = box, largest = size;
    const Bounds others = all.value_or(*box);
    all = {std::min(others.xmin, box->xmin), std::min(others.ymin, box->ymin),
           std::max(others.xmax, box->xmax), std::max(others.ymax, box->ymax)};
  }
  return largest_crossing ? largest_crossing : all;
}

}  // namespace warpsmith::projections
