#include "tools/measure/points.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>

namespace warpsmith::measure {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// The standard fixes the engine's output, but not that of its distributions.
double unit_interval(std::mt19937_64& engine) { return static_cast<double>(engine() >> 11) * 0x1p-53; }

}  // namespace

Points Points::head(std::size_t count) const {
  const auto first = [&](const std::vector<double>& column) {
    return std::vector(column.data(), column.data() + std::min(count, column.size()));
  };
  return {first(x), first(y), first(z), first(t)};
}

Points scatter(const Bounds& box, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  const bool crosses = box.xmin > box.xmax;
  Points points;
  for (std::size_t i = 0; i < count; ++i) {
    const double x = std::lerp(box.xmin, box.xmax + (crosses ? 360 : 0), unit_interval(engine));
    points.add(crosses && x > 180 ? x - 360 : x, std::lerp(box.ymin, box.ymax, unit_interval(engine)));
  }
  return points;
}

Points mix(Points hot, const Points& cold, double cold_share) {
  std::mt19937_64 engine(hot.size());
  for (std::size_t i = 0; i < hot.size(); ++i) {
    if (unit_interval(engine) >= cold_share) continue;
    hot.x[i] = cold.x.at(i);
    hot.y[i] = cold.y.at(i);
  }
  return hot;
}

Points moved_outside(Points points, const Bounds& box) {
  std::mt19937_64 engine(2);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const bool sideways = unit_interval(engine) < 0.5;
    const double low = sideways ? box.xmin : box.ymin, high = sideways ? box.xmax : box.ymax;
    const double beyond = std::lerp(0.001, 0.1, unit_interval(engine)) * (high - low);
    // The coordinate may be a latitude, which must stay short of the pole, so it leaves by the side nearer
    // zero.
    (sideways ? points.x : points.y)[i] = std::abs(low) < std::abs(high) ? low - beyond : high + beyond;
  }
  return points;
}

Points edge_points(const Bounds& box) {
  const double middle_x = std::midpoint(box.xmin, box.xmax), middle_y = std::midpoint(box.ymin, box.ymax);
  Points points;
  for (const double x : {box.xmin, middle_x, box.xmax, std::nextafter(box.xmin, -infinity),
                         std::nextafter(box.xmax, infinity)}) {
    for (const double y : {box.ymin, middle_y, box.ymax, std::nextafter(box.ymin, -infinity),
                           std::nextafter(box.ymax, infinity), -90.0, -89.9, 0.0, 89.9, 90.0}) {
      points.add(x, y);
    }
  }
  for (const double x : {-180.0, -0.0, 0.0, 180.0, middle_x + 360}) points.add(x, middle_y);
  for (const double bad : {not_a_number, infinity, -infinity, 1e300}) {
    points.add(bad, middle_y);
    points.add(middle_x, bad);
  }
  return points;
}

Points transformed(const Transformer& transformer, Points points, const TransformOptions& options) {
  transformer.transform({points.x, points.y, points.z, points.t}, {points.x, points.y, points.z, points.t},
                        options);
  return points;
}

Points inputs_at(const Transformer& transformer, Direction direction, const Points& places) {
  if (direction == Direction::forward) return places;
  return transformed(transformer, places, {.strategy = "native", .backend = Backend::cpu, .threads = 1});
}

bool gives_angles(const Transformer& transformer, Direction direction) {
  return transformer.describe(direction).output.kind == EndInfo::Kind::geographic;
}

std::vector<double> distances(const Points& a, const Points& b, bool angles) {
  constexpr double degree = std::numbers::pi / 180, metres_per_degree = 6'400'000 * degree;
  const auto gap = [](double p, double q) { return p == q || (std::isnan(p) && std::isnan(q)) ? 0 : p - q; };
  std::vector<double> result(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    double east = gap(a.x[i], b.x[i]), north = gap(a.y[i], b.y[i]);
    if (angles) {
      if (east != 0) east = std::remainder(east, 360) * std::cos(a.y[i] * degree) * metres_per_degree;
      north *= metres_per_degree;
    }
    const double distance = std::hypot(std::hypot(east, north), a.z.empty() ? 0 : gap(a.z[i], b.z[i]));
    result[i] = std::isnan(distance) ? infinity : distance;
  }
  return result;
}

double worst(const std::vector<double>& distances) {
  return distances.empty() ? 0 : std::ranges::max(distances);
}

}  // namespace warpsmith::measure
