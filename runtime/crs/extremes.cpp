// A pattern search: each round tries the points of a small lattice around the best so far, and then shrinks
// the lattice. It needs no derivative, so it also creeps up to a horizon, a cut or a pole.
#include "runtime/crs/extremes.h"

#include <algorithm>
#include <cmath>

namespace warpsmith::runtime {
namespace {

/// An image may have several bulges on one side.
constexpr std::size_t climbers_a_side = 3;
constexpr int rounds = 36, lattice_reach = 2, lattice_side = 2 * lattice_reach + 1;
constexpr double shrinkage = 0.66;

struct Climber {
  int side;
  Extreme best;
  double reach;
};

}  // namespace

std::array<Extreme, 4> find_extremes(const Bounds& box, const Samples& samples, double spacing,
                                     const std::function<Outline(const Outline&)>& images_of,
                                     const Reach& reach) {
  const auto consider = [&](Climber& climber, const Samples& from, std::size_t i) {
    const double x = from.images.x[i], y = from.images.y[i];
    if (!std::isfinite(x) || reach(climber.side, x, y) <= climber.reach) return;
    climber.best = {from.points.x[i], from.points.y[i], x, y};
    climber.reach = reach(climber.side, x, y);
  };
  double step_x = spacing * (box.xmax - box.xmin), step_y = spacing * (box.ymax - box.ymin);

  std::vector<Climber> climbers;
  for (int side = 0; side < 4; ++side) {
    const std::size_t first = climbers.size();
    while (climbers.size() < first + climbers_a_side) {
      Climber next = {side, {}, -HUGE_VAL};
      for (std::size_t i = 0; i < samples.points.x.size(); ++i) {
        const auto is_near = [&](const Climber& other) {
          return std::abs(other.best.x - samples.points.x[i]) <= 4 * step_x &&
                 std::abs(other.best.y - samples.points.y[i]) <= 4 * step_y;
        };
        if (std::none_of(climbers.begin() + std::ptrdiff_t(first), climbers.end(), is_near))
          consider(next, samples, i);
      }
      if (next.reach == -HUGE_VAL) break;
      climbers.push_back(next);
    }
  }

  for (int round = 0; round < rounds; ++round) {
    step_x *= shrinkage, step_y *= shrinkage;
    // The lattice turns from round to round, so that some of its points follow a horizon of any slope.
    const double sine = std::sin(round), cosine = std::cos(round);
    Samples trials;
    for (const Climber& climber : climbers) {
      for (int i = -lattice_reach; i <= lattice_reach; ++i) {
        for (int j = -lattice_reach; j <= lattice_reach; ++j) {
          trials.points.x.push_back(
              std::clamp(climber.best.x + (i * cosine - j * sine) * step_x, box.xmin, box.xmax));
          trials.points.y.push_back(
              std::clamp(climber.best.y + (i * sine + j * cosine) * step_y, box.ymin, box.ymax));
        }
      }
    }
    trials.images = images_of(trials.points);
    for (std::size_t i = 0; i < trials.points.x.size(); ++i) {
      consider(climbers[i / lattice_side / lattice_side], trials, i);
    }
  }

  // Of each side's climbers, the one that got furthest comes last.
  std::ranges::stable_sort(climbers, {}, &Climber::reach);
  std::array<Extreme, 4> extremes{};
  for (const Climber& climber : climbers) extremes[climber.side] = climber.best;
  return extremes;
}

}  // namespace warpsmith::runtime
