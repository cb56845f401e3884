// The benchmark's table and JSON.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>

#include "tools/cli/bench/bench.h"
#include "tools/measure/proj.h"

namespace warpsmith::cli::bench {
namespace {

const char* name_of(Direction direction) { return direction == Direction::forward ? "forward" : "inverse"; }

struct Summary {
  int count = 0;
  double mean_share = 0, worst_share = INFINITY, mean_over_proj = 0, worst_over_proj = INFINITY;
};

/// By kind of case; the means are geometric.
std::map<std::string, Summary> summarize(const std::vector<Row>& rows) {
  std::map<std::string, Summary> kinds;
  for (const Row& row : rows) {
    Summary& kind = kinds[row.kind];
    ++kind.count;
    kind.mean_share += std::log(row.rate / row.copy_rate);
    kind.mean_over_proj += std::log(row.rate / row.proj_rate);
    kind.worst_share = std::min(kind.worst_share, row.rate / row.copy_rate);
    kind.worst_over_proj = std::min(kind.worst_over_proj, row.rate / row.proj_rate);
  }
  for (auto& [name, kind] : kinds) {
    kind.mean_share = std::exp(kind.mean_share / kind.count);
    kind.mean_over_proj = std::exp(kind.mean_over_proj / kind.count);
  }
  return kinds;
}

}  // namespace

void print_header(const std::string& hardware, const Settings& settings) {
  fmt::print("{}, {} points; PROJ {} on one core. Errors are distances from the reference, in nm.\n",
             hardware, settings.size, measure::Proj::version());
  fmt::print("{:<15} {:<7} {:<26} {:>5} {:>9} {:>5} {:>7} {:>8} {:>6} {:>6} {:>9}{}\n", "case", "way",
             "strategy", "fp64", "Mpt/s", "share", "×native", "×PROJ", "error", "native", "from PROJ",
             settings.outside.empty() ? "" : "  ×native with points outside the fit");
}

void print_row(const Row& row) {
  fmt::print("{:<15} {:<7} {:<26} {:>5} {:>9.0f} {:>5.2f} {:>7.2f} {:>8.1f} {:>6.1f} {:>6.1f} {:>9.3g}",
             row.name, name_of(row.direction), row.strategy, row.hot_cost, row.rate / 1e6,
             row.rate / row.copy_rate, row.rate / row.native_rate, row.rate / row.proj_rate, row.error * 1e9,
             row.native_error * 1e9, row.proj_distance * 1e9);
  for (const double ratio : row.outside) fmt::print("  {:.2f}", ratio);
  fmt::print("\n");
  std::fflush(stdout);
}

void print_summary(const std::vector<Row>& rows) {
  for (const auto& [name, kind] : summarize(rows)) {
    fmt::print(
        "{} ({} rows): share {:.2f}, at worst {:.2f}; {:.1f}× PROJ, at worst {:.1f}× (geometric means)\n",
        name, kind.count, kind.mean_share, kind.worst_share, kind.mean_over_proj, kind.worst_over_proj);
  }
}

std::string to_json(const std::string& hardware, const Settings& settings, const std::vector<Row>& rows) {
  nlohmann::ordered_json report = {{"format", 1},
                                   {"hardware", hardware},
                                   {"proj_version", measure::Proj::version()},
                                   {"size", settings.size},
                                   {"outside_shares", settings.outside}};
  for (const Row& row : rows) {
    report["rows"].push_back({{"name", row.name},
                              {"kind", row.kind},
                              {"direction", name_of(row.direction)},
                              {"implementation", row.strategy},
                              {"hot_fp64_instructions", row.hot_cost},
                              {"points_per_second", row.rate},
                              {"share", row.rate / row.copy_rate},
                              {"copy_points_per_second", row.copy_rate},
                              {"native_points_per_second", row.native_rate},
                              {"proj_points_per_second", row.proj_rate},
                              {"error_m", row.error},
                              {"native_error_m", row.native_error},
                              {"distance_from_proj_m", row.proj_distance},
                              {"outside_over_native", row.outside}});
  }
  for (const auto& [name, kind] : summarize(rows)) {
    report["summary"][name] = {{"mean_share", kind.mean_share},
                               {"worst_share", kind.worst_share},
                               {"mean_over_proj", kind.mean_over_proj},
                               {"worst_over_proj", kind.worst_over_proj}};
  }
  return report.dump(1) + "\n";
}

}  // namespace warpsmith::cli::bench
