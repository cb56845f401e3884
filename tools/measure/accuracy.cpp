#include "tools/measure/accuracy.h"

#include <algorithm>
#include <cmath>

#include "tools/measure/proj.h"

namespace warpsmith::measure {
namespace {

/// The bound of every strategy but native, in metres.
constexpr double error_bound = 1e-8;
constexpr std::size_t sample_size = 2000;

double worst_finite(std::vector<double> values) {
  std::erase(values, HUGE_VAL);
  return worst(values);
}

class Comparison {
 public:
  Comparison(const StrategyInfo& strategy, const Transformer& transformer, Backend backend)
      : strategy_(strategy), transformer_(transformer), backend_(backend) {}

  Errors run(const char* name, const Points& inputs, bool ordinary) const {
    const Points ours = by(strategy_.implementation_id, backend_, inputs);
    const Points native = by("native", backend_, inputs),
                 reference = by("native", Backend::reference, inputs);
    const std::vector<double> from_native = apart(ours, native), from_reference = apart(ours, reference);
    Errors errors{name, worst(from_native), worst(from_reference), worst_finite(apart(native, reference))};

    for (std::size_t i = 0; i < inputs.size(); ++i) {
      bool kept = from_native[i] < error_bound;
      if (strategy_.kind != StrategyKind::guarded) {
        kept = from_native[i] == 0 ||
               from_reference[i] <= std::max(error_bound, errors.native_from_reference) ||
               (!ordinary && within_input_rounding(inputs, reference, i, from_reference[i]));
      }
      if (kept || errors.violations++ > 0) continue;
      errors.first_x = inputs.x[i];
      errors.first_y = inputs.y[i];
    }

    if (const Proj libproj(job_.pipeline); ordinary && libproj) {
      Points proj = inputs;
      libproj.transform(job_.direction, proj);
      errors.from_proj = worst(apart(ours, proj));
      errors.native_from_proj = worst(apart(native, proj));
    }
    return errors;
  }

 private:
  Points by(const std::string& strategy, Backend backend, const Points& inputs) const {
    return transformed(transformer_, inputs,
                       {.direction = job_.direction, .strategy = strategy, .backend = backend, .threads = 1});
  }

  std::vector<double> apart(const Points& a, const Points& b) const {
    return distances(a, b, gives_angles(transformer_, job_.direction));
  }

  /// Near a pole, a horizon or the rim of a map, the last bits of the input decide the result, and which of
  /// two sound strategies comes closer is luck. There an error counts only if it is more than the
  /// reference itself moves when the input changes by four units in the last place.
  bool within_input_rounding(const Points& inputs, const Points& reference, std::size_t i,
                             double error) const {
    const double x = inputs.x[i], y = inputs.y[i], step = 0x1p-50 * std::max(std::abs(x), std::abs(y));
    const Points nearby{{x - step, x + step, x, x}, {y, y, y - step, y + step}};
    const Points centre{std::vector(4, reference.x[i]), std::vector(4, reference.y[i])};
    return error <= error_bound + worst(apart(by("native", Backend::reference, nearby), centre));
  }

  const StrategyInfo& strategy_;
  const TypicalJob& job_ = strategy_.typical_job;
  const Transformer& transformer_;
  Backend backend_;
};

}  // namespace

std::vector<Errors> measure_errors(const StrategyInfo& strategy, const Transformer& transformer,
                                   Backend backend) {
  const TypicalJob& job = strategy.typical_job;
  const auto inputs = [&](const Points& places) { return inputs_at(transformer, job.direction, places); };
  const Points normal = scatter(job.box, sample_size, 1);
  const Points mixed =
      mix(scatter(job.box, sample_size / 4, 2), scatter(job.cold_box, sample_size / 4, 3), 0.5);
  const Comparison comparison(strategy, transformer, backend);
  return {comparison.run("normal", inputs(normal), true),
          comparison.run("edge", inputs(edge_points(job.box)), false),
          comparison.run("mixed", inputs(mixed), false)};
}

std::array<double, 3> measure_precisions(const StrategyInfo& strategy, Backend backend) {
  const Transformer transformer = strategy.typical_job.transformer();
  const Direction direction = strategy.typical_job.direction;
  const Points inputs = inputs_at(transformer, direction, scatter(strategy.typical_job.box, sample_size, 1));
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
    return worst(distances(by(precision, backend), reference, gives_angles(transformer, direction)));
  };
  return {error(Precision::fp64), error(Precision::ds), error(Precision::fp32)};
}

}  // namespace warpsmith::measure
