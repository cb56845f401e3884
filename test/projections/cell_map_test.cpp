// A traced cell map against a plain search of its lines.
#include "projections/math/cell_map.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "test/support/portable_cases.h"

namespace warpsmith::projections {
namespace {

/// Every line and its neighbours, points among the lines and far beyond them, and what is no number.
std::vector<double> coordinates_about(const std::vector<double>& lines, std::mt19937_64& generator) {
  std::vector<double> found = {NAN, INFINITY, -INFINITY, 1e300, -1e300, 0};
  for (const double line : lines) {
    found.insert(found.end(), {line, std::nextafter(line, INFINITY), std::nextafter(line, -INFINITY)});
    for (const double apart : {1e-12, 1e-9, 1e-6, 1e-3, 1e3})
      found.insert(found.end(), {line * (1 + apart), line * (1 - apart)});
  }
  std::uniform_real_distribution<double> among(lines[1], lines[lines.size() - 2]);
  while (found.size() < 40'000) found.push_back(among(generator));
  std::ranges::shuffle(found, generator);
  return found;
}

TEST(CellMap, FindsTheCellOfEveryPoint) {
  std::mt19937_64 generator(1);
  const auto spread = [&](int count, double low, double high, std::vector<double> lines = {}) {
    std::uniform_real_distribution<double> anywhere(low, high);
    for (int i = 0; i < count; ++i) lines.push_back(anywhere(generator));
    std::ranges::sort(lines);
    return lines;
  };
  const std::vector<std::vector<double>> axes = {
      spread(4, -10, 10),           spread(40, -10, 50, {-180, 180, 7, std::nextafter(7, 8), 7.000001}),
      spread(300, 4e6, 4e6 + 1e-3), spread(9, -1e7, 1e7, {-1e300, 1e300}),
      spread(2500, -1, 1),
  };
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::vector<double>&xs = axes[i], &ys = axes[(i + 1) % axes.size()];
    std::vector<std::int64_t> values((xs.size() + 1) * (ys.size() + 1));
    for (std::size_t cell = 0; cell < values.size(); ++cell) values[cell] = static_cast<std::int64_t>(cell);
    const CellMap map(xs, ys, values);
    const Body body =
        trace(2, [&](std::span<const Real> in) { return std::vector{to_real(map.at(in[0], in[1]))}; });

    const test::Columns points = {coordinates_about(xs, generator), coordinates_about(ys, generator)};
    const auto cell_of = [](const std::vector<double>& lines, double coordinate) {
      return std::isnan(coordinate) ? 0 : std::ranges::upper_bound(lines, coordinate) - lines.begin();
    };
    std::vector<double> expected;
    for (std::size_t point = 0; point < points[0].size(); ++point) {
      const auto cell = cell_of(ys, points[1][point]) * (std::ssize(xs) + 1) + cell_of(xs, points[0][point]);
      expected.push_back(static_cast<double>(cell));
    }
    EXPECT_TRUE(test::run_on_host(body, points)[0] == expected) << "axes " << i;
  }
}

}  // namespace
}  // namespace warpsmith::projections
