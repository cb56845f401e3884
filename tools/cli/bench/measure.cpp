// What is measured of one case.
#include <algorithm>

#include "base/clock.h"
#include "base/fail.h"
#include "tools/cli/bench/bench.h"
#include "tools/cli/job.h"
#include "tools/measure/proj.h"

namespace warpsmith::cli::bench {
namespace {

using namespace measure;

constexpr std::size_t distinct_points = 1 << 20, proj_points = 1 << 14, checked_points = 2000;
constexpr double lowest_height = -100, greatest_height = 4000;

}  // namespace

TransformOptions Settings::options_for(const Case& pair, Direction direction) const {
  TransformOptions result = options;
  result.direction = direction;
  result.epoch = pair.epoch;
  return result;
}

TransformOptions Settings::native_options_for(const Case& pair, Direction direction) const {
  return {.direction = direction,
          .transcendentals = Transcendentals::native,
          .epoch = pair.epoch,
          .backend = options.backend,
          .threads = options.threads};
}

Workload Settings::workload_for(const Case& pair) const {
  return {backend_name(options.backend), size, pair.heights ? 3 : 2};
}

std::vector<Row> measure_case(const Case& pair, const Settings& settings, Track& track) {
  const Transformer transformer = Transformer::from_crs(pair.source, pair.target);
  const Proj proj(pair.source, pair.target);
  if (!proj) fail("PROJ has no transformation from {} to {}", pair.source, pair.target);
  const auto rate_of = [&](const Call& call) {
    return static_cast<double>(settings.size) / track.typical_seconds(call);
  };
  const auto rate_with = [&](const TransformOptions& options) {
    return rate_of(track.transform(transformer, options, settings.size));
  };
  Points points = scatter(pair.box, std::min(settings.size, distinct_points));
  if (pair.heights) points.z = scatter({lowest_height, 0, greatest_height, 0}, points.size(), 2).x;

  std::vector<Row> rows;
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    const TransformOptions ours = settings.options_for(pair, direction);
    const TransformOptions native = settings.native_options_for(pair, direction);
    Row& row = rows.emplace_back(Row{pair.name, pair.kind, direction});

    const Workload workload = settings.workload_for(pair);
    row.hot_cost = hot_instruction_count(transformer, ours, workload);
    std::optional<FitInfo> fit;
    for (const Decision& decision : transformer.explain_strategy(ours, workload).decisions) {
      if (!fit) fit = decision.fit;
      if (!decision.fallback || row.strategy.empty()) row.strategy = decision.implementation_id;
    }
    if (fit) row.strategy += ":" + fit->form;

    track.load(points);
    row.rate = rate_with(ours);
    row.copy_rate = rate_of(track.copy());
    if (settings.native) row.native_rate = rate_with(native);
    for (const double share : fit ? settings.outside : std::vector<double>{}) {
      track.load(mix(points, moved_outside(points, fit->domain), share));
      row.outside.push_back(rate_with(ours) / rate_with(native));
    }

    Points by_proj;
    const double proj_seconds = median_of([&] {
      by_proj = points.head(proj_points);
      if (pair.epoch) by_proj.t.assign(by_proj.size(), *pair.epoch);
      return seconds_of([&] { proj.transform(direction, by_proj); });
    });
    row.proj_rate = static_cast<double>(by_proj.size()) / proj_seconds;

    const bool angles = gives_angles(transformer, direction);
    const Points sample = points.head(checked_points);
    const Points exact = transformed(
        transformer, sample, {.direction = direction, .epoch = pair.epoch, .backend = Backend::reference});
    if (settings.native)
      row.native_error = worst(distances(exact, transformed(transformer, sample, native), angles));
    points = transformed(transformer, points, ours);
    row.error = worst(distances(exact, points, angles));
    row.proj_distance = worst(distances(by_proj, points, angles));
  }
  return rows;
}

double time_first_result(const Case& pair, const TransformOptions& options) {
  // The driver has started, and the points are on the device, before the clock does.
  constexpr std::size_t size = 1000;
  Track track(options.backend, size);
  track.load(scatter(pair.box, size));
  return track.wall_seconds(
      [&] { track.transform(Transformer::from_crs(pair.source, pair.target), options, size)(); });
}

}  // namespace warpsmith::cli::bench
