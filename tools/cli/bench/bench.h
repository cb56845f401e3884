// The parts of `warpsmith bench`.
#pragma once

#include <string>
#include <vector>

#include "tools/measure/timing.h"

namespace warpsmith::cli::bench {

struct Case {
  std::string name, kind, source, target;
  Bounds box;  ///< Where the points lie, in the source's units and x/y order.
  bool heights = false;
  std::optional<double> epoch = {};
};

/// One case for each of the common families, and three chains of them.
std::vector<Case> family_cases();
/// So many random CRSs, without heights and with them, then datum shifts, geodesics and maps of the world.
std::vector<Case> real_cases(std::uint64_t seed, std::size_t pairs);
std::vector<Case> read_cases(const std::string& path);
/// What read_cases reads.
std::string to_json(const std::vector<Case>& cases);
/// The cases whose name or kind is among the words, or all for no words.
std::vector<Case> only(const std::vector<Case>& cases, const std::vector<std::string>& words);

struct Settings {
  TransformOptions options;
  std::size_t size = 0;
  /// The shares of points to put outside a fit's domain, in further runs.
  std::vector<double> outside;
  /// Whether the native kernel is measured too.
  bool native = true;

  /// Our options for a case, and those of the native kernel.
  TransformOptions options_for(const Case& pair, Direction direction = Direction::forward) const;
  TransformOptions native_options_for(const Case& pair, Direction direction = Direction::forward) const;
  Workload workload_for(const Case& pair) const;
};

/// One case in one direction. Rates are in points per second, errors in metres.
struct Row {
  std::string name, kind;
  Direction direction;
  std::string strategy = {};
  int hot_cost = 0;
  double rate = 0, copy_rate = 0, native_rate = 0, proj_rate = 0;
  double error = 0, native_error = 0, proj_distance = 0;
  /// For each of Settings::outside, our rate over native's. Empty without a fit.
  std::vector<double> outside = {};
};

std::vector<Row> measure_case(const Case& pair, const Settings& settings, measure::Track& track);

/// The seconds from naming the pair to holding its first results.
double time_first_result(const Case& pair, const TransformOptions& options);

void print_header(const std::string& hardware, const Settings& settings);
void print_row(const Row& row);
void print_summary(const std::vector<Row>& rows);
std::string to_json(const std::string& hardware, const Settings& settings, const std::vector<Row>& rows);

}  // namespace warpsmith::cli::bench
