// The benchmark's cases and their points.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "base/fail.h"
#include "base/files.h"
#include "tools/cli/bench/bench.h"

namespace warpsmith::cli::bench {

std::vector<Case> read_cases(const std::string& path, const std::vector<std::string>& names) try {
  constexpr const char* built_in =
#include "bench_cases.inc"
      ;
  std::vector<Case> cases;
  for (const nlohmann::json& entry : nlohmann::json::parse(path.empty() ? built_in : read_file(path))) {
    const nlohmann::json& box = entry.at("box");
    cases.push_back({entry.at("name"),
                     entry.at("kind"),
                     entry.at("src"),
                     entry.at("dst"),
                     {box.at("xmin"), box.at("ymin"), box.at("xmax"), box.at("ymax")}});
  }
  if (names.empty()) return cases;
  std::vector<Case> named;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(cases, name, &Case::name);
    if (found == cases.end()) fail("there is no benchmark case named '{}'", name);
    named.push_back(*found);
  }
  return named;
} catch (const nlohmann::json::exception& error) {
  fail("{} is not a list of benchmark cases: {}", path, error.what());
}

Points Points::head(std::size_t count) const {
  Points result(std::min(count, size()));
  std::copy_n(x.begin(), result.size(), result.x.begin());
  std::copy_n(y.begin(), result.size(), result.y.begin());
  return result;
}

Points random_points(const Bounds& box, std::size_t count) {
  std::mt19937_64 generator(1);
  std::uniform_real_distribution<double> across(box.xmin, box.xmax), up(box.ymin, box.ymax);
  Points points(count);
  for (std::size_t i = 0; i < count; ++i) {
    points.x[i] = across(generator);
    points.y[i] = up(generator);
  }
  return points;
}

Points scatter_outside(Points points, const Bounds& domain, double share) {
  std::mt19937_64 generator(2);
  std::uniform_real_distribution<double> unit(0, 1);
  const double width = domain.xmax - domain.xmin, height = domain.ymax - domain.ymin;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (unit(generator) >= share) continue;
    // Whichever coordinate this is, a latitude should stay short of the pole: leave by the side nearer zero.
    const bool sideways = unit(generator) < 0.5;
    const double low = sideways ? domain.xmin : domain.ymin, high = sideways ? domain.xmax : domain.ymax;
    const double beyond = (0.001 + 0.099 * unit(generator)) * (sideways ? width : height);
    (sideways ? points.x : points.y)[i] = std::abs(low) < std::abs(high) ? low - beyond : high + beyond;
  }
  return points;
}

}  // namespace warpsmith::cli::bench
