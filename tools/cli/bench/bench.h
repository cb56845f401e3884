// The parts of `warpsmith bench`.
#pragma once

#include <string>
#include <vector>

#include "tools/measure/timing.h"

namespace warpsmith::cli::bench {

struct Case {
  std::string name, kind, source, target;
  Bounds box;  ///< Where the points lie, in the source's units and x/y order.
};

/// From a JSON file, or the built-in ones for an empty path; all of them for an empty list of names.
std::vector<Case> read_cases(const std::string& path, const std::vector<std::string>& names);

struct Settings {
  TransformOptions options;
  std::size_t size = 0;
  /// The shares of points to put outside a fit's domain, in further runs.
  std::vector<double> outside;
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
