// A position may be 0.001 pixels from exact. Of that, 0.0002 is for the kernel's floats and their rounding to
// a step. A fit must be much closer than the rest on the lattice, because least squares hide about half of a
// small jump, such as that between two operations.
#include "raster/cubic.h"

#include <algorithm>
#include <cmath>

namespace warpsmith::raster {
namespace {

constexpr double largest_residual = 0.0003;
/// If the residuals are within r, their second differences are within 4r. Between two points, a crease adds
/// up to half of that for each axis. So the error is within 5r, or 0.0007.
constexpr double largest_residual_with_creases = 0.00014;

/// The powers of x and y in each term of a Cubic.
constexpr std::array<std::array<int, 2>, 10> powers = {
    {{0, 0}, {1, 0}, {2, 0}, {3, 0}, {0, 1}, {1, 1}, {2, 1}, {0, 2}, {1, 2}, {0, 3}}};

constexpr double sum_of_powers(int power) {
  double sum = 0;
  for (int i = 0; i < lattice_side; ++i) {
    double product = 1;
    for (int k = 0; k < power; ++k) product *= lattice_node(i);
    sum += product;
  }
  return sum;
}

/// On the nodes, 1, t, t² − m2 and t³ − m3·t are orthogonal, so a least-squares coefficient is a plain sum.
constexpr double m2 = sum_of_powers(2) / lattice_side, m3 = sum_of_powers(4) / sum_of_powers(2);

/// For each node, its weight in the coefficient of each of those four.
constexpr auto weights = [] {
  std::array<std::array<double, 4>, lattice_side> table{};
  std::array<double, 4> norms{};
  for (int i = 0; i < lattice_side; ++i) {
    const double t = lattice_node(i);
    table[i] = {1, t, t * t - m2, t * (t * t - m3)};
    for (int k = 0; k < 4; ++k) norms[k] += table[i][k] * table[i][k];
  }
  for (auto& node : table) {
    for (int k = 0; k < 4; ++k) node[k] /= norms[k];
  }
  return table;
}();

bool is_close(const Tile& tile, int axis, const double* positions, double limit) {
  bool all = true;
  for (int row = 0; row < lattice_side; ++row) {
    const Line line(tile.cubics[axis], lattice_node(row));
    for (int column = 0; column < lattice_side; ++column) {
      const double position = positions[row * lattice_side + column] - tile.origin[axis];
      all &= std::abs(line.at(lattice_node(column)) - position) <= limit;
    }
  }
  return all;
}

bool fit_axis(const double* positions, int axis, Tile& tile) {
  const double origin = std::floor(positions[lattice_points / 2 + lattice_side / 2]);
  if (!(std::abs(origin) < 1.5 * largest_side)) return false;
  std::array<std::array<double, 4>, 4> a{};  // By the degrees in y and in x.
  for (int row = 0; row < lattice_side; ++row) {
    std::array<double, 4> sums{};
    for (int column = 0; column < lattice_side; ++column) {
      const double position = positions[row * lattice_side + column] - origin;
      for (int i = 0; i < 4; ++i) sums[i] += weights[column][i] * position;
    }
    for (int j = 0; j < 4; ++j) {
      for (int i = 0; i < 4; ++i) a[j][i] += weights[row][j] * sums[i];
    }
  }
  a[0][0] -= m2 * (a[0][2] + a[2][0]);
  a[0][1] -= m3 * a[0][3] + m2 * a[2][1];
  a[1][0] -= m3 * a[3][0] + m2 * a[1][2];
  Cubic& cubic = tile.cubics[axis];
  std::ranges::transform(powers, cubic.begin(),
                         [&](const auto& power) { return static_cast<float>(a[power[1]][power[0]]); });
  tile.origin[axis] = static_cast<std::int32_t>(origin);

  constexpr double half = tile_side / 2.0;
  const auto [low, high] = range_of(tile, axis, {-half, -half, half, half});
  return is_close(tile, axis, positions, largest_residual) &&
         std::max(origin - low, high - origin) < polynomial_range;
}

}  // namespace

std::array<double, 2> range_of(const Tile& tile, int axis, const Bounds& box) {
  const Cubic& c = tile.cubics[axis];
  constexpr double half = tile_side / 2.0;
  const double middle =
      tile.origin[axis] + double{c[0]} + (c[1] * (box.xmin + box.xmax) + c[4] * (box.ymin + box.ymax)) / 2;
  double spread = (std::abs(c[1]) * (box.xmax - box.xmin) + std::abs(c[4]) * (box.ymax - box.ymin)) / 2;
  for (std::size_t term = 0; term < c.size(); ++term) {
    const int degree = powers[term][0] + powers[term][1];
    if (degree > 1) spread += std::abs(c[term]) * half * half * (degree == 3 ? half : 1);
  }
  return {middle - spread, middle + spread};
}

std::optional<Tile> fit_tile(const double* columns, const double* rows) {
  Tile tile;
  if (fit_axis(columns, 0, tile) && fit_axis(rows, 1, tile)) return tile;
  return {};
}

bool fits_between_creases(const Tile& tile, const double* columns, const double* rows) {
  return is_close(tile, 0, columns, largest_residual_with_creases) &&
         is_close(tile, 1, rows, largest_residual_with_creases);
}

}  // namespace warpsmith::raster
