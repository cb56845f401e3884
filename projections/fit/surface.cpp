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
/// Fewer nodes take too little time to wake other threads for.
constexpr std::size_t nodes_for_threads = 150;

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
  SurfaceFitter(const PlaneFunction& f, const Companions& companions, const std::array<double, 2>& reach,
                const std::array<double, 2>& tolerance)
      : f_(f), companions_(companions), reach_(reach), tolerance_(tolerance) {}

  std::vector<Surface> run(int most_terms) const {
    const std::optional<int> columns = edge_terms(1, 1);
    const std::optional<int> upper = columns ? edge_terms(0, 1) : std::nullopt;
    // Even a map with a mirror fills about half of the lattice.
    if (!upper || *upper * *columns > 2 * most_terms) return {};
    const std::optional<int> lower = edge_terms(0, -1);
    if (!lower) return {};
    std::vector<Surface> surfaces;
    const Quads us = chebyshev_nodes(std::max(*upper, *lower) + 1), vs = chebyshev_nodes(*columns + 1);
    for (Matrix& series : interpolate(us, vs, true))
      surfaces.push_back(shortened(std::move(series), tolerance_of(surfaces.size())));
    return surfaces;
  }

 private:
  /// The parts are those of f, and then those of each companion.
  double tolerance_of(std::size_t part) const { return tolerance_[part % 2] / (part < 2 ? 1 : 3); }

  /// The terms needed on one of the two edges that run along an axis. Only along v, which leads to the poles,
  /// can a companion need more than f.
  std::optional<int> edge_terms(int axis, int side) const {
    for (const int count : edge_nodes) {
      const Quads nodes = chebyshev_nodes(count), edge = {Quad(side)};
      const std::vector<Matrix> parts =
          axis == 0 ? interpolate(nodes, edge, false) : interpolate(edge, nodes, true);
      int most = 1;
      for (std::size_t part = 0; part < parts.size(); ++part) {
        Quads series;
        for (const Quads& row : parts[part]) series.insert(series.end(), row.begin(), row.end());
        most = std::max(most, terms_needed(series, tolerance_of(part) / 2).value_or(count));
      }
      if (most < count) return most;
    }
    return std::nullopt;
  }

  /// The Chebyshev series of each part, from its values on a lattice of nodes.
  std::vector<Matrix> interpolate(const Quads& us, const Quads& vs, bool with_companions) const {
    const std::size_t columns = vs.size();
    std::vector<std::vector<Complex>> values(us.size() * columns);
    parallel_for(values.size(), values.size() < nodes_for_threads ? 1 : 0, [&](std::size_t node) {
      const Real u = Real::uniform(us[node / columns] * reach_[0]),
                 v = Real::uniform(vs[node % columns] * reach_[1]);
      const Complex value = f_(u, v);
      if (with_companions && companions_) values[node] = companions_(u, v, value);
      values[node].insert(values[node].begin(), value);
    });
    std::vector<Matrix> matrices(2 * values[0].size(), Matrix(us.size(), vs));
    for (std::size_t part = 0; part < matrices.size(); ++part) {
      Matrix& matrix = matrices[part];
      for (std::size_t node = 0; node < values.size(); ++node) {
        const Complex& value = values[node][part / 2];
        matrix[node / columns][node % columns] = (part % 2 ? value.im : value.re).quad();
      }
      for (Quads& row : matrix) row = chebyshev_coefficients(row);
      change_columns(matrix, chebyshev_coefficients);
    }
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
  const Companions& companions_;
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
                                  const std::array<double, 2>& tolerance, int most_terms,
                                  const Companions& companions) {
  return SurfaceFitter(f, companions, reach, tolerance).run(most_terms);
}

Complex apply_surfaces(std::span<const Surface> surfaces, const Complex& place) {
  return {apply_surface(surfaces[0], place.re, place.im), apply_surface(surfaces[1], place.re, place.im)};
}

}  // namespace warpsmith::projections
