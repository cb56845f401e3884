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

struct Spread {
  double mean = 0, tenth = 0, worst = 0;
};

/// The geometric mean, the tenth percentile and the least.
Spread spread_of(std::vector<double> ratios) {
  std::ranges::sort(ratios);
  double sum = 0;
  for (const double ratio : ratios) sum += std::log(ratio);
  return {std::exp(sum / static_cast<double>(ratios.size())), ratios[(ratios.size() - 1) / 10], ratios[0]};
}

struct Summary {
  std::vector<double> shares, over_proj;
};

/// By kind of case.
std::map<std::string, Summary> summarize(const std::vector<Row>& rows) {
  std::map<std::string, Summary> kinds;
  for (const Row& row : rows) {
    kinds[row.kind].shares.push_back(row.rate / row.copy_rate);
    kinds[row.kind].over_proj.push_back(row.rate / row.proj_rate);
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
  const auto of_native = [&](double value, int digits) {
    return row.native_rate > 0 ? fmt::format("{:.{}f}", value, digits) : "-";
  };
  fmt::print("{:<15} {:<7} {:<26} {:>5} {:>9.0f} {:>5.2f} {:>7} {:>8.1f} {:>6.1f} {:>6} {:>9.3g}", row.name,
             name_of(row.direction), row.strategy, row.hot_cost, row.rate / 1e6, row.rate / row.copy_rate,
             of_native(row.rate / row.native_rate, 2), row.rate / row.proj_rate, row.error * 1e9,
             of_native(row.native_error * 1e9, 1), row.proj_distance * 1e9);
  for (const double ratio : row.outside) fmt::print("  {:.2f}", ratio);
  fmt::print("\n");
  std::fflush(stdout);
}

void print_summary(const std::vector<Row>& rows) {
  for (const auto& [name, kind] : summarize(rows)) {
    const Spread share = spread_of(kind.shares), over_proj = spread_of(kind.over_proj);
    fmt::print(
        "{} ({} rows): share {:.2f}, tenth percentile {:.2f}, at worst {:.2f}; {:.1f}× PROJ, at worst "
        "{:.1f}× (geometric means)\n",
        name, kind.shares.size(), share.mean, share.tenth, share.worst, over_proj.mean, over_proj.worst);
  }
}

std::string to_json(const std::string& hardware, const Settings& settings, const std::vector<Row>& rows) {
  nlohmann::ordered_json report = {{"format", 1},
                                   {"hardware", hardware},
                                   {"proj_version", measure::Proj::version()},
                                   {"size", settings.size},
                                   {"tolerance_m", settings.options.tolerance},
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
    const Spread share = spread_of(kind.shares), over_proj = spread_of(kind.over_proj);
    report["summary"][name] = {{"mean_share", share.mean},
                               {"tenth_percentile_share", share.tenth},
                               {"worst_share", share.worst},
                               {"mean_over_proj", over_proj.mean},
                               {"worst_over_proj", over_proj.worst}};
  }
  return report.dump(1) + "\n";
}

}  // namespace warpsmith::cli::bench
