// The function is interpolated on a lattice of Chebyshev nodes, and its smallest terms are dropped one by
// one. Most maps are their own mirror image in the central meridian, so with u counted from there x has only
// the odd rows and y the even ones. A datum shift makes the other rows short, not empty.
#include "projections/fit/surface.h"

#include <algorithm>

#include "base/parallel.h"

namespace warpsmith::projections {
namespace {

/// Indexed by the degree in u, then in v.
using Matrix = std::vector<Quads>;

/// An edge is tried with the fewer nodes first.
constexpr std::array edge_nodes = {13, 28};

void change_columns(Matrix& matrix, const std::function<Quads(const Quads&)>& change) {
  for (std::size_t j = 0; j < matrix[0].size(); ++j) {
    Quads column;
    for (const Quads& row : matrix) column.push_back(row[j]);
    column = change(column);
    for (std::size_t i = 0; i < column.size(); ++i) matrix[i][j] = column[i];
  }
}

class SurfaceFitter {
 public:
  SurfaceFitter(const PlaneFunction& f, const std::array<double, 2>& reach,
                const std::array<double, 2>& tolerance)
      : f_(f), reach_(reach), tolerance_(tolerance) {}

  std::vector<Surface> run(int most_terms) const {
    const std::optional<int> columns = edge_terms(1, 1);
    const std::optional<int> upper = columns ? edge_terms(0, 1) : std::nullopt;
    // Even a map with a mirror fills about half of the lattice.
    if (!upper || *upper * *columns > 2 * most_terms) return {};
    const std::optional<int> lower = edge_terms(0, -1);
    if (!lower) return {};
    std::array<Matrix, 2> series = interpolate(std::max(*upper, *lower) + 1, *columns + 1);
    return {shortened(std::move(series[0]), tolerance_[0]), shortened(std::move(series[1]), tolerance_[1])};
  }

 private:
  Complex at(Quad u, Quad v) const { return f_(Real::uniform(u * reach_[0]), Real::uniform(v * reach_[1])); }

  /// The terms needed on one of the two edges that run along an axis.
  std::optional<int> edge_terms(int axis, int side) const {
    for (const int count : edge_nodes) {
      Quads re = chebyshev_nodes(count), im = re;
      for (int i = 0; i < count; ++i) {
        const Complex image = axis == 0 ? at(re[i], side) : at(side, re[i]);
        re[i] = image.re.quad();
        im[i] = image.im.quad();
      }
      const std::optional<int> first = terms_needed(chebyshev_coefficients(re), tolerance_[0] / 2),
                               second = terms_needed(chebyshev_coefficients(im), tolerance_[1] / 2);
      if (first && second) return std::max({*first, *second, 1});
    }
    return std::nullopt;
  }

  std::array<Matrix, 2> interpolate(int rows, int columns) const {
    const Quads us = chebyshev_nodes(rows), vs = chebyshev_nodes(columns);
    std::array<Matrix, 2> matrices = {Matrix(rows, vs), Matrix(rows, vs)};
    parallel_for(rows, 0, [&](std::size_t i) {
      for (int j = 0; j < columns; ++j) {
        const Complex image = at(us[i], vs[j]);
        matrices[0][i][j] = image.re.quad();
        matrices[1][i][j] = image.im.quad();
      }
      for (Matrix& matrix : matrices) matrix[i] = chebyshev_coefficients(matrix[i]);
    });
    for (Matrix& matrix : matrices) change_columns(matrix, chebyshev_coefficients);
    return matrices;
  }

  /// Drops the smallest term that ends a row, until those dropped would add up to the tolerance.
  Surface shortened(Matrix c, double tolerance) const {
    std::vector<std::size_t> lengths(c.size(), c[0].size());
    lengths.resize(c.size() + 2);
    for (Quad left = tolerance;;) {
      std::optional<std::size_t> row;
      Quad smallest = left;
      for (std::size_t i = 0; i < c.size(); ++i) {
        if (lengths[i] <= lengths[i + 2] || !(magnitude(c[i][lengths[i] - 1]) < smallest)) continue;
        smallest = magnitude(c[i][lengths[i] - 1]);
        row = i;
      }
      if (!row) break;
      c[*row][--lengths[*row]] = 0;
      left -= smallest;
    }

    for (Quads& row : c) row = to_powers(row, reach_[1]);
    change_columns(c, [&](const Quads& column) { return to_powers(column, reach_[0]); });
    Surface surface;
    for (std::size_t i = 0; i < c.size(); ++i) {
      c[i].resize(lengths[i]);
      surface.emplace_back(c[i].begin(), c[i].end());
    }
    return surface;
  }

  const PlaneFunction& f_;
  std::array<double, 2> reach_, tolerance_;
};

/// The first row holds the largest terms, so it is added last.
Real apply_surface(const Surface& rows, const Real& u, const Real& v) {
  const auto every_other = [&](std::size_t first) {
    std::vector<Real> values;
    for (std::size_t i = first; i < rows.size() && !rows[i].empty(); i += 2)
      values.push_back(polynomial(v, as_uniforms(rows[i])));
    return values;
  };
  const std::vector<Real> odd = every_other(1), even = every_other(2);
  const Real first = polynomial(v, as_uniforms(rows[0])), u2 = u * u;
  if (odd.empty()) return even.empty() ? first : fma(u2, polynomial(u2, even), first);
  return fma(u, even.empty() ? polynomial(u2, odd) : fma(u, polynomial(u2, even), polynomial(u2, odd)),
             first);
}

}  // namespace

std::vector<Surface> fit_surfaces(const PlaneFunction& f, const std::array<double, 2>& reach,
                                  const std::array<double, 2>& tolerance, int most_terms) {
  return SurfaceFitter(f, reach, tolerance).run(most_terms);
}

Complex apply_surfaces(const std::vector<Surface>& surfaces, const Complex& place) {
  return {apply_surface(surfaces.at(0), place.re, place.im),
          apply_surface(surfaces.at(1), place.re, place.im)};
}

}  // namespace warpsmith::projections
