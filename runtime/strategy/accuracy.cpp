// Measures errors for the gates and for the table of precisions.
#include "runtime/strategy/accuracy.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "runtime/crs/libproj.h"
#include "runtime/transformer_state.h"
#include "warpsmith/device.h"

namespace warpsmith::runtime {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t sample_size = 2000;

// The standard fixes the engine's output, but not that of its distributions.
double unit_interval(std::mt19937_64& engine) { return static_cast<double>(engine() >> 11) * 0x1p-53; }

double worst(const std::vector<double>& values) { return values.empty() ? 0 : std::ranges::max(values); }

double worst_finite(std::vector<double> values) {
  std::erase(values, infinity);
  return worst(values);
}

class Comparison {
 public:
  Comparison(const Implementation& implementation, const Transformer& transformer, Backend backend)
      : implementation_(implementation), transformer_(transformer), backend_(backend) {}

  Errors run(const char* name, const Points& inputs, bool ordinary) const {
    const Points ours = by(implementation_.info.implementation_id, backend_, inputs);
    const Points native = by("native", backend_, inputs),
                 reference = by("native", Backend::reference, inputs);
    const std::vector<double> from_native = apart(ours, native), from_reference = apart(ours, reference);
    Errors errors{name, worst(from_native), worst(from_reference), worst_finite(apart(native, reference))};

    for (std::size_t i = 0; i < inputs.size(); ++i) {
      bool kept = from_native[i] < error_bound;
      if (implementation_.role != Implementation::Role::guarded) {
        kept = from_native[i] == 0 ||
               from_reference[i] <= std::max(error_bound, errors.native_from_reference) ||
               (!ordinary && within_input_rounding(inputs, reference, i, from_reference[i]));
      }
      if (kept || errors.violations++ > 0) continue;
      errors.first_x = inputs.x[i];
      errors.first_y = inputs.y[i];
    }

    Points proj = inputs;
    if (ordinary && libproj::transform(std::string(implementation_.example.pipeline),
                                       implementation_.direction(), proj.x, proj.y)) {
      errors.from_proj = worst(apart(ours, proj));
      errors.native_from_proj = worst(apart(native, proj));
    }
    return errors;
  }

 private:
  Points by(const std::string& strategy, Backend backend, const Points& inputs) const {
    return transformed(
        transformer_, inputs,
        {.direction = implementation_.direction(), .strategy = strategy, .backend = backend, .threads = 1});
  }

  std::vector<double> apart(const Points& a, const Points& b) const {
    return distances(transformer_, implementation_.direction(), a, b);
  }

  /// Near a pole, a horizon or the rim of a map, the last bits of the input decide the result, and which of
  /// two sound implementations comes closer is luck. There an error counts only if it is more than the
  /// reference itself moves when the input changes by four units in the last place.
  bool within_input_rounding(const Points& inputs, const Points& reference, std::size_t i,
                             double error) const {
    const double x = inputs.x[i], y = inputs.y[i], step = 0x1p-50 * std::max(std::abs(x), std::abs(y));
    const Points nearby{{x - step, x + step, x, x}, {y, y, y - step, y + step}};
    const Points centre{std::vector(4, reference.x[i]), std::vector(4, reference.y[i])};
    return error <= error_bound + worst(apart(by("native", Backend::reference, nearby), centre));
  }

  const Implementation& implementation_;
  const Transformer& transformer_;
  Backend backend_;
};

}  // namespace

Points random_points(const Bounds& box, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  Points points;
  for (std::size_t i = 0; i < count; ++i) {
    const double x = std::lerp(box.xmin, box.xmax, unit_interval(engine));
    points.add(x, std::lerp(box.ymin, box.ymax, unit_interval(engine)));
  }
  return points;
}

Points mix(Points hot, const Points& cold, double cold_share) {
  std::mt19937_64 engine(hot.size());
  for (std::size_t i = 0; i < hot.size(); ++i) {
    if (unit_interval(engine) >= cold_share) continue;
    hot.x[i] = cold.x.at(i);
    hot.y[i] = cold.y.at(i);
  }
  return hot;
}

Points edge_points(const Bounds& box) {
  const double middle_x = std::midpoint(box.xmin, box.xmax), middle_y = std::midpoint(box.ymin, box.ymax);
  Points points;
  for (const double x : {box.xmin, middle_x, box.xmax, std::nextafter(box.xmin, -infinity),
                         std::nextafter(box.xmax, infinity)}) {
    for (const double y : {box.ymin, middle_y, box.ymax, std::nextafter(box.ymin, -infinity),
                           std::nextafter(box.ymax, infinity), -90.0, -89.9, 0.0, 89.9, 90.0}) {
      points.add(x, y);
    }
  }
  for (const double x : {-180.0, -0.0, 0.0, 180.0, middle_x + 360}) points.add(x, middle_y);
  for (const double bad : {not_a_number, infinity, -infinity, 1e300}) {
    points.add(bad, middle_y);
    points.add(middle_x, bad);
  }
  return points;
}

Points transformed(const Transformer& transformer, const Points& points, const TransformOptions& options) {
  if (options.backend == Backend::cuda) {
    const DeviceBuffer x = DeviceBuffer::from(points.x), y = DeviceBuffer::from(points.y);
    transformer.transform_buffers({x.view(), y.view()}, {x.view(), y.view()}, Stream(), options);
    return {x.download(), y.download()};
  }
  Points result = points;
  transformer.transform({points.x, points.y}, {result.x, result.y}, options);
  return result;
}

Points inputs_at(const Transformer& transformer, Direction direction, const Points& places) {
  if (direction == Direction::forward) return places;
  return transformed(transformer, places, {.strategy = "native", .backend = Backend::cpu, .threads = 1});
}

std::vector<double> distances(const Transformer& transformer, Direction direction, const Points& a,
                              const Points& b) {
  const projections::Plan& plan = transformer.state().lookup.plan;
  const projections::Units units = direction == Direction::forward ? plan.target_units : plan.source_units;
  const bool angular = units == projections::Units::radians || units == projections::Units::degrees;
  constexpr double degree = std::numbers::pi / 180;
  const auto same = [](double p, double q) { return p == q || (std::isnan(p) && std::isnan(q)); };

  std::vector<double> result(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (same(a.x[i], b.x[i]) && same(a.y[i], b.y[i])) continue;
    const double dx = a.x[i] - b.x[i], dy = a.y[i] - b.y[i];
    const double distance = angular ? projections::max_guarded_scale * degree *
                                          std::hypot(std::remainder(dx, 360) * std::cos(a.y[i] * degree), dy)
                                    : std::hypot(dx, dy);
    result[i] = std::isnan(distance) ? infinity : distance;
  }
  return result;
}

std::vector<Errors> measure_errors(const Implementation& implementation, const Transformer& transformer,
                                   Backend backend) {
  const auto& example = implementation.example;
  const auto inputs = [&](const Points& places) {
    return inputs_at(transformer, implementation.direction(), places);
  };
  const Points normal = random_points(example.box, sample_size, 1);
  const Points mixed = mix(random_points(example.box, sample_size / 4, 2),
                           random_points(implementation.cold_box(), sample_size / 4, 3), 0.5);
  const Comparison comparison(implementation, transformer, backend);
  return {comparison.run("normal", inputs(normal), true),
          comparison.run("edge", inputs(edge_points(example.box)), false),
          comparison.run("mixed", inputs(mixed), false)};
}

std::array<double, 3> measure_precisions(const Implementation& implementation, Backend backend) {
  const Transformer transformer = implementation.example_transformer();
  const Direction direction = implementation.direction();
  const Points inputs =
      inputs_at(transformer, direction, random_points(implementation.example.box, sample_size, 1));
  const auto by = [&](Precision precision, Backend where) {
    return transformed(transformer, inputs,
                       {.direction = direction,
                        .precision = precision,
                        .strategy = "native",
                        .backend = where,
                        .threads = 1});
  };
  const Points reference = by(Precision::fp64, Backend::reference);
  const auto error = [&](Precision precision) {
    return worst(distances(transformer, direction, by(precision, backend), reference));
  };
  return {error(Precision::fp64), error(Precision::ds), error(Precision::fp32)};
}

}  // namespace warpsmith::runtime
