// The parts of `warpsmith bench`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "warpsmith/transformer.h"

namespace warpsmith::cli::bench {

struct Case {
  std::string name, kind, source, target;
  Bounds box;  ///< Where the points lie, in the source's units and x/y order.
};

/// From a JSON file, or the built-in ones for an empty path; all of them for an empty list of names.
std::vector<Case> read_cases(const std::string& path, const std::vector<std::string>& names);

struct Points {
  std::vector<double> x, y;

  explicit Points(std::size_t count = 0) : x(count), y(count) {}
  std::size_t size() const { return x.size(); }
  Points head(std::size_t count) const;
  Coordinates<const double> input() const { return {x, y}; }
  Coordinates<double> output() { return {x, y}; }
};

/// Seeded, and uniform in the box.
Points random_points(const Bounds& box, std::size_t count);

/// Moves a random share of the points to a band around the domain, a tenth of its size wide.
Points scatter_outside(Points points, const Bounds& domain, double share);

/// The median seconds that things take on one back end, with the arrays in its own memory.
class Timer {
 public:
  virtual ~Timer() = default;
  /// Takes the points for the calls that follow, repeated to fill the size.
  virtual void load(const Points& points) = 0;
  virtual double copy() = 0;
  virtual double transform(const Transformer& transformer, const TransformOptions& options) = 0;
};

std::unique_ptr<Timer> make_timer(Backend backend, std::size_t size);

/// libproj's own transformation of a pair, in x/y order.
class Proj {
 public:
  explicit Proj(const Case& pair);
  /// In place. Returns the seconds that it took.
  double transform(Direction direction, Points& points) const;
  static std::string version();

 private:
  std::shared_ptr<void> context_, operation_;
};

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
  std::string implementation = {};
  int hot_cost = 0;
  double rate = 0, copy_rate = 0, native_rate = 0, proj_rate = 0;
  double error = 0, native_error = 0, proj_distance = 0;
  /// For each of Settings::outside, our rate over native's. Empty without a fit.
  std::vector<double> outside = {};
};

std::vector<Row> measure(const Case& pair, const Settings& settings, Timer& timer);

/// The seconds from naming the pair to holding its first results.
double time_first_result(const Case& pair, const TransformOptions& options);

void print_header(const std::string& hardware, const Settings& settings);
void print_row(const Row& row);
void print_summary(const std::vector<Row>& rows);
std::string to_json(const std::string& hardware, const Settings& settings, const std::vector<Row>& rows);

}  // namespace warpsmith::cli::bench
