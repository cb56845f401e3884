#include "test/support/transform_checks.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.h"

namespace warpsmith::test {
namespace {

bool is_geographic(const Bounds& box) { return std::abs(box.ymax) <= 90; }

}  // namespace

std::vector<Job> benchmark_jobs(std::size_t points) {
  std::vector<Job> jobs;
  for (const auto& entry : nlohmann::json::parse(read_file(source_path("tools/cli/bench/cases.json")))) {
    const auto& edges = entry["box"];
    const Bounds box = {edges["xmin"], edges["ymin"], edges["xmax"], edges["ymax"]};
    const Transformer transformer = Transformer::from_crs(entry["src"], entry["dst"]);
    PointSet sources = scatter(box, points);
    for (const double x : {box.xmin, box.xmax}) {
      for (const double y : {box.ymin, box.ymax}) sources.add(x, y);
    }
    const std::string name = entry["name"];
    jobs.push_back({name + " forward", transformer, Direction::forward, false, sources});
    jobs.push_back({name + " inverse", transformer, Direction::inverse, is_geographic(box),
                    transformed(transformer, sources, {.backend = Backend::cpu})});
  }
  return jobs;
}

PointSet awkward_points(const Job& job) {
  const bool degrees = std::ranges::all_of(job.points.y, [](double y) { return std::abs(y) <= 90; });
  PointSet points = scatter(degrees ? Bounds{-200, -95, 380, 95} : Bounds{-2.1e7, -1.2e7, 2.1e7, 1.2e7}, 400);
  const double inf = INFINITY, nan = NAN;
  for (const double x : {0.0, -0.0, 1e-300, 180.0, -180.0, 360.0, 600.0, 1e300, inf, nan}) {
    for (const double y : {0.0, 1e-300, 45.0, 90.0, -90.0, 89.9999999, 91.0, -1e300, -inf, nan})
      points.add(x, y);
  }
  return points;
}

testing::AssertionResult same_bits(const PointSet& input, const PointSet& a, const PointSet& b) {
  const auto same = [](double u, double v) {
    return std::bit_cast<std::uint64_t>(u) == std::bit_cast<std::uint64_t>(v) ||
           (std::isnan(u) && std::isnan(v));
  };
  for (std::size_t i = 0; i < input.x.size(); ++i) {
    if (same(a.x[i], b.x[i]) && same(a.y[i], b.y[i])) continue;
    return testing::AssertionFailure()
           << "point " << i << " (" << input.x[i] << ", " << input.y[i] << ") gave (" << a.x[i] << ", "
           << a.y[i] << ") and (" << b.x[i] << ", " << b.y[i] << ")";
  }
  return testing::AssertionSuccess();
}

void expect_main_jobs_match_proj(const TransformOptions& options) {
  const std::tuple<const char*, const char*, Bounds> pairs[] = {
      {"EPSG:4326", "EPSG:32631", {0, 0, 6, 84}},
      {"EPSG:4326", "EPSG:3857", {-180, -85, 180, 85}},
      {"EPSG:4326", "EPSG:2154", {-9, 41, 10, 51}},
      {"EPSG:4326", "EPSG:27700", {-6, 50, 1, 58}},
      {"EPSG:27700", "EPSG:32630", {1e5, 1e5, 6e5, 1e6}}};
  for (const auto& [source, target, box] : pairs) {
    const std::vector<OperationInfo> all = Transformer::from_crs(source, target).operations();
    const OperationInfo& first = *std::ranges::find(all, true, &OperationInfo::usable);
    const Transformer transformer = Transformer::from_crs(source, target, {.operation = first.name});
    const CrsOracle proj(first.pipeline);
    PointSet points = scatter(box, 100'000);
    TransformOptions each = options;
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      each.direction = direction;
      const PointSet expected = proj.transformed(points, direction);
      const bool geographic = direction == Direction::inverse && is_geographic(box);
      EXPECT_TRUE(agree(points, transformed(transformer, points, each), expected, geographic, 1e-6))
          << target;
      points = expected;
    }
  }
}

void expect_points_are_independent(const TransformOptions& options) {
  for (const Job& job : benchmark_jobs(500)) {
    TransformOptions each = options;
    each.direction = job.direction;
    const PointSet alone = transformed(job.transformer, job.points, each), awkward = awkward_points(job);
    // Backwards, each after an awkward point, and in chunks of odd length.
    PointSet mixed, picked;
    for (std::size_t i = job.points.x.size(); i-- > 0;) {
      mixed.add(awkward.x[i % awkward.x.size()], awkward.y[i % awkward.x.size()]);
      mixed.add(job.points.x[i], job.points.y[i]);
    }
    each.chunk_size = 333;
    mixed = transformed(job.transformer, mixed, each);
    for (std::size_t i = mixed.x.size(); i > 0; i -= 2) picked.add(mixed.x[i - 1], mixed.y[i - 1]);
    EXPECT_TRUE(same_bits(job.points, alone, picked)) << job.name;
  }
}

}  // namespace warpsmith::test
