#include "projections/math/chebyshev.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/quad_arithmetic.h"

namespace warpsmith::projections {
namespace {

/// cos(iπ / 2·count) for i below 4·count: every T_k at every node is among them.
const Quads& cosines(int count) {
  static std::mutex mutex;
  static auto& tables = *new std::map<int, Quads>;
  const std::scoped_lock lock(mutex);
  Quads& table = tables[count];
  for (int i = static_cast<int>(table.size()); i < 4 * count; ++i) {
    table.push_back(i <= count       ? cos(half_pi * i / count).quad()
                    : i <= 2 * count ? -table[2 * count - i]
                                     : table[4 * count - i]);
  }
  return table;
}

}  // namespace

Quads chebyshev_nodes(int count) {
  const Quads& table = cosines(count);
  Quads nodes(count);
  for (int j = 0; j < count; ++j) nodes[j] = table[2 * j + 1];
  return nodes;
}

Quads chebyshev_coefficients(const Quads& values) {
  const int count = static_cast<int>(values.size());
  const Quads& table = cosines(count);
  Quads c(count);
  for (int k = 0; k < count; ++k) {
    for (int j = 0; j < count; ++j)
      c[k] = quad::sum(c[k], quad::product(values[j], table[k * (2 * j + 1) % (4 * count)]));
    c[k] *= Quad(k == 0 ? 1 : 2) / count;
  }
  return c;
}

Quads to_powers(const Quads& c, Quad half_width) {
  // T_{k+1} = 2t·T_k − T_{k−1}, on the coefficients. Starting from T_{−1} = T_1 makes k = 0 no exception.
  Quads powers(c.size()), earlier(c.size() + 2), current(c.size() + 2);
  earlier[1] = current[0] = 1;
  for (std::size_t k = 0; k < c.size(); ++k) {
    for (std::size_t i = k % 2; i <= k; i += 2) powers[i] += c[k] * current[i];
    for (std::size_t i = (k + 1) % 2; i <= k + 1; i += 2)
      earlier[i] = (i ? 2 * current[i - 1] : 0) - earlier[i];
    std::swap(earlier, current);
  }
  Quad scale = 1;
  for (Quad& power : powers) {
    power /= scale;
    scale *= half_width;
  }
  return powers;
}

std::optional<int> terms_needed(const Quads& sizes, double tolerance) {
  int count = static_cast<int>(sizes.size());
  for (Quad dropped = 0; count > 0 && (dropped += magnitude(sizes[count - 1])) < tolerance;) --count;
  if (count + 2 > std::ssize(sizes)) return std::nullopt;
  return count;
}

std::optional<Curve> fit_curve(const RealFunction& f, double low, double high, double tolerance,
                               int most_terms, int granularity) {
  const Untraced untraced;
  Curve curve{(low + high) / 2, (high - low) / 2};
  Quads values = chebyshev_nodes(most_terms + 2);
  for (Quad& value : values) value = f(Real::uniform(curve.centre + curve.half_width * value)).quad();
  Quads c = chebyshev_coefficients(values);
  const std::optional<int> count = terms_needed(c, tolerance);
  if (!count) return std::nullopt;
  c.resize((*count + granularity - 1) / granularity * granularity);
  for (const Quad power : to_powers(c, curve.half_width))
    curve.coefficients.push_back(static_cast<double>(power));
  return curve;
}

std::vector<Real> as_uniforms(const std::vector<double>& numbers) {
  std::vector<Real> uniforms(numbers.size());
  std::ranges::transform(numbers, uniforms.begin(), Real::uniform);
  return uniforms;
}

}  // namespace warpsmith::projections
