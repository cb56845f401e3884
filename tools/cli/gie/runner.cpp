#include "tools/cli/gie/runner.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.h"

namespace warpsmith::cli::gie {
namespace {

Direction opposite(Direction direction) {
  return direction == Direction::forward ? Direction::inverse : Direction::forward;
}

class Checker {
 public:
  Checker(const std::string& definition, TransformOptions options)
      : transformer_(Transformer::from_pipeline(definition)),
        description_(transformer_.describe()),
        options_(std::move(options)) {}

  /// What is wrong, or nothing.
  std::string judge(const Check& check, double& worst) {
    if (check.kind == Check::Kind::refused_operation) return "expected the operation to be refused";
    Coordinate result = check.input;
    try {
      if (check.kind != Check::Kind::round_trip) apply(check.direction, result);
      for (int round = 0; round < check.rounds; ++round) {
        apply(check.direction, result);
        apply(opposite(check.direction), result);
      }
    } catch (const InvalidInput& error) {
      // A direction that does not exist.
      return check.kind == Check::Kind::any_failure ? "" : error.what();
    }
    const std::string got = fmt::format("got {} {} {}", result[0], result[1], result[2]);
    if (check.kind == Check::Kind::any_failure || check.kind == Check::Kind::failed_point) {
      return std::isinf(result[0]) ? "" : "expected a failure, " + got;
    }
    const bool at_source = (check.direction == Direction::inverse) != (check.kind == Check::Kind::round_trip);
    const double miss = distance(result, check.expected, check.dimensions, at_source);
    if (check.kind == Check::Kind::value && std::isfinite(miss)) worst = std::max(worst, miss);
    if (miss <= check.tolerance) return "";
    return fmt::format("expected {} {} {}, {}: {:.3g} m apart, {:.3g} m allowed", check.expected[0],
                       check.expected[1], check.expected[2], got, miss, check.tolerance);
  }

 private:
  void apply(Direction direction, Coordinate& c) {
    options_.direction = direction;
    const auto column = [&](int i) { return std::span(c).subspan(i, 1); };
    transformer_.transform({column(0), column(1), column(2), column(3)},
                           {column(0), column(1), column(2), column(3)}, options_);
  }

  /// As in gie, times are not compared, and angles become metres on the operation's own figure.
  double distance(Coordinate a, Coordinate b, int dimensions, bool at_source) const {
    if (std::isnan(a[0]) && std::isnan(b[0])) return 0;
    const double height = dimensions > 2 ? a[2] - b[2] : 0;
    const EndInfo& end = at_source ? description_.input : description_.output;
    if (end.kind != EndInfo::Kind::geographic) return std::hypot(a[0] - b[0], a[1] - b[1], height);
    if (end.latitude_first) {
      std::swap(a[0], a[1]);
      std::swap(b[0], b[1]);
    }
    constexpr double radian = std::numbers::pi / 180;
    const double north = std::sin((a[1] - b[1]) * radian / 2);
    const double east = std::sin(std::remainder(a[0] - b[0], 360) * radian / 2);
    // By colatitude, so that all longitudes meet exactly at a pole.
    const double parallels =
        std::abs(std::sin((90 - std::abs(a[1])) * radian) * std::sin((90 - std::abs(b[1])) * radian));
    const double radius = end.semi_major_axis.value_or(6378137);
    return std::hypot(2 * radius * std::sqrt(north * north + parallels * east * east), height);
  }

  Transformer transformer_;
  Description description_;
  TransformOptions options_;
};

bool expects_refusal(const Check& check) {
  return check.kind == Check::Kind::any_failure || check.kind == Check::Kind::refused_operation;
}

}  // namespace

Outcome run(const Operation& operation, const TransformOptions& options) {
  Outcome outcome;
  std::optional<Checker> checker;
  bool unsupported = false;
  try {
    checker.emplace(operation.definition, options);
  } catch (const Unsupported& error) {
    outcome.refusal = error.what();
    unsupported = true;
  } catch (const InvalidInput& error) {
    outcome.refusal = error.what();
    unsupported = !operation.required_grid.empty() &&
                  outcome.refusal.find(operation.required_grid) != std::string::npos;
  }
  for (const Check& check : operation.checks) {
    if (unsupported) {
      ++outcome.unsupported;
      continue;
    }
    std::string problem = expects_refusal(check) ? "" : outcome.refusal;
    if (checker) problem = checker->judge(check, outcome.worst);
    if (problem.empty()) {
      ++outcome.passed;
    } else {
      outcome.failures.push_back({check.line, problem});
    }
  }
  return outcome;
}

}  // namespace warpsmith::cli::gie
