// The whole pipeline as two polynomials in x and y. The coefficients of an analytic function fall
// geometrically in both degrees, so the terms that matter fill a triangle. Its three measures are all the
// structure that a kernel has, and jobs with the same triangle share one.
#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "projections/fit/forms.h"

namespace warpsmith::projections {
namespace {

constexpr int most_degree = 22;

/// Indexed by the degree in x, then in y.
using Matrix = std::vector<Quads>;

struct Triangle {
  int rows, columns;
  double bulge = 1;  ///< Above 1 the long side curves outwards.

  int length(int row) const {
    return static_cast<int>(
        std::ceil(columns * std::pow(1 - std::pow(double(row) / rows, bulge), 1 / bulge) - 1e-6));
  }
  int terms() const {
    int count = 0;
    for (int row = 0; row < rows; ++row) count += length(row);
    return count;
  }
};

/// Applies a change of basis to each column, whose length may be less than the number of rows.
void change_columns(Matrix& matrix, const std::function<Quads(const Quads&)>& change) {
  for (std::size_t j = 0; j < matrix[0].size(); ++j) {
    Quads column;
    for (std::size_t i = 0; i < matrix.size() && j < matrix[i].size(); ++i) column.push_back(matrix[i][j]);
    column = change(column);
    for (std::size_t i = 0; i < column.size(); ++i) matrix[i][j] = column[i];
  }
}

/// The terms needed along the two edges that run along an axis.
std::optional<int> edge_terms(const FitProblem& problem, const PlaneFunction& f, int axis) {
  const Box box(problem.domain);
  const Quads nodes = chebyshev_nodes(most_degree + 2);
  int most = 1;
  for (const int side : {1, -1}) {
    std::array<Quads, 2> values = {nodes, nodes};
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Complex image = f(box.at(0, axis == 0 ? nodes[i] : side), box.at(1, axis == 1 ? nodes[i] : side));
      values[0][i] = image.re.quad();
      values[1][i] = image.im.quad();
    }
    for (const Quads& each : values) {
      const std::optional<int> count = terms_needed(chebyshev_coefficients(each), problem.tolerance());
      if (!count) return std::nullopt;
      most = std::max(most, *count);
    }
  }
  return most;
}

std::array<Matrix, 2> chebyshev_matrices(const FitProblem& problem, const PlaneFunction& f, int rows,
                                         int columns) {
  const Box box(problem.domain);
  const Quads xs = chebyshev_nodes(rows), ys = chebyshev_nodes(columns);
  std::array<Matrix, 2> matrices = {Matrix(rows, ys), Matrix(rows, ys)};
  parallel_for(rows, 0, [&](std::size_t i) {
    for (int j = 0; j < columns; ++j) {
      const Complex image = f(box.at(0, xs[i]), box.at(1, ys[j]));
      matrices[0][i][j] = image.re.quad();
      matrices[1][i][j] = image.im.quad();
    }
    for (Matrix& matrix : matrices) matrix[i] = chebyshev_coefficients(matrix[i]);
  });
  for (Matrix& matrix : matrices) change_columns(matrix, chebyshev_coefficients);
  return matrices;
}

std::optional<Triangle> smallest_triangle(const Matrix& c, double tolerance) {
  // What each row loses when it is cut to a length.
  std::vector<std::vector<double>> lost(c.size(), std::vector<double>(c[0].size() + 1));
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t j = c[i].size(); j-- > 0;)
      lost[i][j] = lost[i][j + 1] + static_cast<double>(magnitude(c[i][j]));
  }
  std::optional<Triangle> best;
  for (int rows = 1; rows <= std::ssize(c); ++rows) {
    for (int columns = 1; columns <= std::ssize(c[0]); ++columns) {
      for (const double bulge : {0.85, 1.0, 1.15, 1.3}) {
        const Triangle shape{rows, columns, bulge};
        double total = 0;
        for (int i = static_cast<int>(c.size()) - 1; i >= 0 && total < tolerance; --i) {
          total += lost[i][i < rows ? shape.length(i) : 0];
        }
        if (total < tolerance && (!best || shape.terms() < best->terms())) best = shape;
      }
    }
  }
  return best;
}

}  // namespace

std::optional<std::vector<Curve>> fit_surface(const FitProblem& problem, const PlaneFunction& f,
                                              int most_instructions) {
  const std::optional<int> across = edge_terms(problem, f, 0);
  const std::optional<int> up = across ? edge_terms(problem, f, 1) : std::nullopt;
  if (!up || Triangle{*across, *up}.terms() * 3 / 2 > most_instructions) return std::nullopt;

  const Box box(problem.domain);
  std::vector<Curve> rows;
  for (Matrix& c : chebyshev_matrices(problem, f, *across + 3, *up + 3)) {
    // The dropped terms reach their sum only in a corner, if at all.
    const std::optional<Triangle> shape = smallest_triangle(c, 3 * problem.tolerance());
    if (!shape) return std::nullopt;
    c.resize(shape->rows);
    for (int i = 0; i < shape->rows; ++i) {
      c[i].resize(shape->length(i));
      c[i] = to_powers(c[i], box.half[1]);
    }
    change_columns(c, [&](const Quads& column) { return to_powers(column, box.half[0]); });
    for (const Quads& row : c) rows.push_back({.coefficients = std::vector<double>(row.begin(), row.end())});
    rows.emplace_back();  // An empty row ends a polynomial.
  }
  return rows;
}

std::optional<FitPatch> fit_pipeline(const FitProblem& problem, int most_instructions) {
  const auto rows = fit_surface(
      problem, [&](const Real& x, const Real& y) { return problem.reference(x, y); }, most_instructions);
  if (!rows) return std::nullopt;
  return FitPatch{.form = FitPatch::Form::pipeline, .domain = problem.domain, .curves = *rows};
}

Complex apply_surface(std::span<const Curve> curves, const Complex& offset) {
  std::vector<Real> results, rows;
  for (const Curve& row : curves) {
    if (row.coefficients.empty()) {
      results.push_back(polynomial(offset.re, rows));
      rows.clear();
    } else {
      rows.push_back(polynomial(offset.im, as_uniforms(row.coefficients)));
    }
  }
  return {results.at(0), results.at(1)};
}

}  // namespace warpsmith::projections
