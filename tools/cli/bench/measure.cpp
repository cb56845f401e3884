// What is measured of one case.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "runtime/workload.h"
#include "tools/cli/bench/bench.h"
#include "tools/cli/job.h"

namespace warpsmith::cli::bench {
namespace {

constexpr std::size_t distinct_points = 1 << 20, proj_points = 1 << 14, checked_points = 2000;

Points transformed(const Transformer& transformer, const Points& points, const TransformOptions& options) {
  Points result(points.size());
  transformer.transform(points.input(), result.output(), options);
  return result;
}

/// In metres; infinite if only one side failed a point.
double worst_distance(const Points& a, const Points& b, bool angular) {
  constexpr double radian = std::numbers::pi / 180, metres_per_degree = 6378137 * radian;
  double worst = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (std::isfinite(a.x[i]) != std::isfinite(b.x[i])) return INFINITY;
    if (!std::isfinite(a.x[i])) continue;
    const double across = a.x[i] - b.x[i], up = a.y[i] - b.y[i];
    worst = std::max(worst, angular ? metres_per_degree * std::hypot(across * std::cos(a.y[i] * radian), up)
                                    : std::hypot(across, up));
  }
  return worst;
}

}  // namespace

std::vector<Row> measure(const Case& pair, const Settings& settings, Timer& timer) {
  const Transformer transformer = Transformer::from_crs(pair.source, pair.target);
  const projections::Plan& plan = transformer.state().lookup.plan;
  const Proj proj(pair);
  const auto size = static_cast<double>(settings.size);
  Points points = random_points(pair.box, std::min(settings.size, distinct_points));

  std::vector<Row> rows;
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    TransformOptions ours = settings.options;
    ours.direction = direction;
    const TransformOptions native{.direction = direction,
                                  .transcendentals = Transcendentals::native,
                                  .backend = ours.backend,
                                  .threads = ours.threads};
    Row& row = rows.emplace_back(Row{pair.name, pair.kind, direction});

    const auto prepared = runtime::prepare(transformer, ours, {backend_name(ours.backend), settings.size});
    row.hot_cost = prepared->program->kernel().hot_cost();
    std::optional<FitInfo> fit;
    for (const Decision& decision : prepared->decisions) {
      if (decision.fit) fit = decision.fit;
      if (!decision.fallback || row.implementation.empty()) row.implementation = decision.implementation_id;
    }
    if (fit) row.implementation += ":" + fit->form;

    timer.load(points);
    row.rate = size / timer.transform(transformer, ours);
    row.copy_rate = size / timer.copy();
    row.native_rate = size / timer.transform(transformer, native);
    for (const double share : fit ? settings.outside : std::vector<double>{}) {
      timer.load(scatter_outside(points, fit->domain, share));
      row.outside.push_back(timer.transform(transformer, native) / timer.transform(transformer, ours));
    }

    Points by_proj;
    std::array<double, 3> proj_seconds;
    for (double& seconds : proj_seconds)
      seconds = proj.transform(direction, by_proj = points.head(proj_points));
    std::ranges::sort(proj_seconds);
    row.proj_rate = static_cast<double>(by_proj.size()) / proj_seconds[1];

    const bool angular = (direction == Direction::forward ? plan.target_units : plan.source_units) ==
                         projections::Units::degrees;
    const Points sample = points.head(checked_points);
    const Points exact =
        transformed(transformer, sample, {.direction = direction, .backend = Backend::reference});
    row.native_error = worst_distance(exact, transformed(transformer, sample, native), angular);
    points = transformed(transformer, points, ours);
    row.error = worst_distance(exact, points, angular);
    row.proj_distance = worst_distance(by_proj, points, angular);
  }
  return rows;
}

}  // namespace warpsmith::cli::bench
