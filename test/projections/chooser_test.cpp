// The short cuts by which a kernel finds a point's first candidate, against the boxes themselves.
#include "projections/select/chooser.h"

#include <gtest/gtest.h>

#include <cmath>

#include "test/support/portable_cases.h"

namespace warpsmith::projections {
namespace {

/// The candidate of the most accurate box that holds the point.
int best_candidate(const ChoiceRules& rules, double lon, double lat) {
  lon = std::remainder(lon, 360);
  const ChoiceRules::Region* best = nullptr;
  for (const ChoiceRules::Region& region : rules.regions) {
    const Bounds& box = region.source;
    const bool holds = lon >= box.xmin && lon <= box.xmax && lat >= box.ymin && lat <= box.ymax;
    if (holds && (!best || region.accuracy < best->accuracy)) best = &region;
  }
  return best ? best->candidate : rules.last_resort;
}

void expect_best_candidates(const std::vector<Bounds>& boxes, int last_resort) {
  ChoiceRules rules = {.last_resort = last_resort, .source = {.wrapped = 0}};
  for (int i = 0; i < std::ssize(boxes); ++i)
    rules.regions.push_back({.candidate = i, .source = boxes[i], .accuracy = 100 - i});
  const auto chooser = make_chooser(rules);
  const Body body = trace(2, [&](std::span<const Real> in) {
    Point point = {in[0], in[1], 0, 0, false};
    chooser->first_choice(Direction::forward, point).apply(point, {}, [](int candidate, Point& each) {
      each.x = Real::uniform(candidate);
    });
    return std::vector{select(point.failed, ChoiceRules::refused, point.x)};
  });

  // Whole degrees fall on the edges, and each place comes again a turn to either side.
  test::Columns points(2);
  std::vector<double> expected;
  for (int lon = -400; lon <= 400; ++lon) {
    for (int lat = 30; lat <= 70; ++lat) {
      points[0].push_back(lon), points[1].push_back(lat);
      expected.push_back(best_candidate(rules, lon, lat));
    }
  }
  EXPECT_TRUE(test::run_on_host(body, points)[0] == expected);
}

TEST(Chooser, FindsACandidateThatHasMostOfTheArea) {
  const std::vector<Bounds> boxes = {{-20, 35, 30, 65}, {-3, 40, 2, 44}};
  // As the last resort, the large one has all the world but the small one.
  for (const int last_resort : {0, 1, ChoiceRules::refused}) expect_best_candidates(boxes, last_resort);
}

TEST(Chooser, FindsEachOfManyCandidates) {
  std::vector<Bounds> boxes;
  boxes.reserve(12);
  for (int i = 0; i < 12; ++i) {
    const double step = i;
    boxes.push_back({3 * step - 20, 35 + step, 4 * step - 9, 41 + 2 * step});
  }
  for (const int last_resort : {3, ChoiceRules::refused}) expect_best_candidates(boxes, last_resort);
}

}  // namespace
}  // namespace warpsmith::projections
