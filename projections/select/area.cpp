#include "projections/select/area.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace warpsmith::projections {
namespace {

Bounds hull_of(const Bounds& a, const Bounds& b) {
  return {std::min(a.xmin, b.xmin), std::min(a.ymin, b.ymin), std::max(a.xmax, b.xmax),
          std::max(a.ymax, b.ymax)};
}

double size_of(const Candidate& candidate) {
  return candidate.area ? width_of(*candidate.area) * (candidate.area->ymax - candidate.area->ymin) : 0;
}

/// The size below which a candidate's area is left out. PROJ lists a ballpark operation last, and its area is
/// all that the CRSs share.
double least_size(const Plan& plan) {
  const auto shifts = [](const Stage& stage) {
    return !stage.only_rearranges() && stage.kind() != Step::Kind::projection;
  };
  const Candidate& last = plan.candidates.back();
  return std::ranges::any_of(last.pipeline.stages, shifts) ? 0 : size_of(last) / 2;
}

}  // namespace

Bounds enclose_areas(const Bounds& a, const Bounds& b) {
  Bounds narrowest = {-180, std::min(a.ymin, b.ymin), 180, std::max(a.ymax, b.ymax)};
  double narrowest_width = 360;
  for (const double shift : {0.0, -360.0, 360.0}) {
    const double b_west = b.xmin + shift, b_east = unwrapped(b).xmax + shift;
    const double width = std::max(unwrapped(a).xmax, b_east) - std::min(a.xmin, b_west);
    if (width >= narrowest_width) continue;
    narrowest_width = width;
    narrowest.xmin = a.xmin <= b_west ? a.xmin : b.xmin;
    narrowest.xmax = unwrapped(a).xmax >= b_east ? a.xmax : b.xmax;
  }
  return narrowest;
}

std::optional<Bounds> area_of_all(const Plan& plan) {
  const double least = least_size(plan);
  std::optional<Bounds> all;
  for (const Candidate& candidate : plan.candidates) {
    if (candidate.area && size_of(candidate) >= least)
      all = all ? enclose_areas(*all, *candidate.area) : candidate.area;
  }
  return all;
}

std::optional<Bounds> input_of_all(const Plan& plan, Direction direction) {
  const double least = least_size(plan);
  std::optional<Bounds> all, largest_crossing;
  double largest = 0;
  for (const Candidate& candidate : plan.candidates) {
    const std::optional<Bounds>& box = input_of(candidate, direction);
    const double size = size_of(candidate);
    if (!box || size < least) continue;
    if (crosses_antimeridian(*box) && size > largest) largest_crossing = box, largest = size;
    all = hull_of(all.value_or(*box), *box);
  }
  return largest_crossing ? largest_crossing : all;
}

bool are_twins(const Candidate& a, const Candidate& b) {
  const auto same = [](const Stage& x, const Stage& y) {
    return !x.origin.empty() && x.origin == y.origin && x.direction == y.direction &&
           x.omit_forward == y.omit_forward && x.omit_inverse == y.omit_inverse;
  };
  return &a == &b || std::ranges::equal(a.pipeline.stages, b.pipeline.stages, same);
}

std::vector<Share> shares_of(const Plan& plan, Direction direction, const Bounds& given) {
  const Bounds box = unwrapped(given);
  if (!plan.chooser) return {{0, 1, box}};
  const auto size = [](const Bounds& each) { return (each.xmax - each.xmin) * (each.ymax - each.ymin); };
  std::vector<Share> shares;
  std::map<int, std::size_t> positions;
  for (const Territory& territory : plan.chooser->territories(direction, box)) {
    const int candidate = territory.candidate;
    if (!positions.contains(candidate)) {
      const auto twin = std::ranges::find_if(shares, [&](const Share& other) {
        return candidate >= 0 && other.candidate >= 0 &&
               are_twins(plan.candidates[candidate], plan.candidates[other.candidate]);
      });
      positions[candidate] = twin - shares.begin();
      if (twin == shares.end()) shares.push_back({candidate, 0, territory.box});
    }
    Share& share = shares[positions[candidate]];
    share.part += size(box) > 0 ? size(territory.box) / size(box) : 0;
    share.hull = hull_of(share.hull, territory.box);
  }
  std::ranges::stable_sort(shares, std::greater(), &Share::part);
  return shares;
}

}  // namespace warpsmith::projections
