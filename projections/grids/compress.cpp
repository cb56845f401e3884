// Truncated singular value decomposition of a grid. The channels of a patch stand side by side in one matrix,
// so they share their row factors.
#include <Eigen/Eigenvalues>

#include "base/fail.h"
#include "projections/grids/low_rank.h"

namespace warpsmith::projections {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;

/// The greatest radius of curvature of the Earth, so that errors are never understated.
constexpr double metres_per_radian = 6399594;
/// The decomposition takes cubic time: minutes at this size.
constexpr std::size_t most_rows = 4096;

struct Errors {
  double worst = 0, sum_of_squares = 0;
};

Errors measure(const Matrix& residual, const Lattice& lattice, int channels) {
  std::vector<double> parallel(lattice.height);
  for (std::size_t row = 0; row < lattice.height; ++row) {
    parallel[row] = metres_per_radian * std::cos(lattice.south + static_cast<double>(row) * lattice.dy);
  }
  Errors errors;
  for (Index column = 0; column < residual.cols(); column += channels) {
    for (Index row = 0; row < residual.rows(); ++row) {
      const double first = residual(row, column) * (channels == 1 ? 1 : parallel[row]);
      const double second = channels == 1 ? 0 : residual(row, column + 1) * metres_per_radian;
      const double squared = first * first + second * second;
      errors.worst = std::max(errors.worst, squared);
      errors.sum_of_squares += squared;
    }
  }
  errors.worst = std::sqrt(errors.worst);
  return errors;
}

/// The left singular vectors, the least significant first. They come from the Gram matrix, which resolves
/// singular values down to 1e-8 of the largest: finer than the floats that the grid is made of.
Matrix left_singular_vectors(const Matrix& matrix) {
  Matrix gram = Matrix::Zero(matrix.rows(), matrix.rows());
  for (Index k = 0; k < matrix.cols(); ++k) {
    for (Index j = 0; j < matrix.rows(); ++j) {
      gram.col(j).tail(matrix.rows() - j) += matrix(j, k) * matrix.col(k).tail(matrix.rows() - j);
    }
  }
  return Eigen::SelfAdjointEigenSolver<Matrix>(gram).eigenvectors();
}

double as_stored(double value) { return static_cast<float>(value); }

Errors compress_patch(const ShiftGrid& grid, Patch patch, double bound, const std::string& name,
                      ShiftGrid& result) {
  const auto rows = static_cast<Index>(patch.lattice.height);
  const auto columns = static_cast<Index>(patch.lattice.width) * grid.channels;
  if (patch.lattice.height > most_rows) {
    refuse_grid(name, fmt::format("has {} rows; at most {} can be compressed", rows, most_rows));
  }
  Matrix residual(rows, columns);
  for (Index node = 0; node < rows * columns; ++node) {
    const float value = grid.values[patch.offset + node];
    if (std::isnan(value)) refuse_grid(name, "has nodes without data, so it cannot be compressed");
    residual(node / columns, node % columns) = value;
  }

  // Each column factor is fitted to what the rounded terms before it have left.
  const Matrix basis = left_singular_vectors(residual);
  std::vector<Eigen::VectorXd> row_factors, column_factors;
  Errors errors;
  do {
    if (std::ssize(row_factors) == rows) {
      fail("the grid {} cannot be compressed to within {} m: at full rank the error is {:.3g} m", name, bound,
           errors.worst);
    }
    const Eigen::VectorXd left = basis.col(rows - 1 - std::ssize(row_factors)).unaryExpr(&as_stored);
    Eigen::VectorXd right(columns);
    for (Index column = 0; column < columns; ++column) {
      right[column] = as_stored(left.dot(residual.col(column)));
      residual.col(column) -= right[column] * left;
    }
    row_factors.push_back(left);
    column_factors.push_back(std::move(right));
    errors = measure(residual, patch.lattice, grid.channels);
  } while (errors.worst > bound);

  patch.offset = result.values.size();
  patch.rank = row_factors.size();
  result.patches.push_back(patch);
  for (const auto* factors : {&row_factors, &column_factors}) {
    for (Index i = 0; i < factors->front().size(); ++i) {
      for (const Eigen::VectorXd& term : *factors) result.values.push_back(static_cast<float>(term[i]));
    }
  }
  return errors;
}

}  // namespace

CompressedGrid compress_grid(const ShiftGrid& grid, double bound, const std::string& name) {
  if (!(bound > 0)) fail("the error bound is {}, but must be a positive number of metres", bound);
  CompressedGrid compressed;
  compressed.grid.channels = grid.channels;
  double sum_of_squares = 0, nodes = 0;
  for (const Patch& patch : grid.patches) {
    const Errors errors = compress_patch(grid, patch, bound, name, compressed.grid);
    compressed.worst_error = std::max(compressed.worst_error, errors.worst);
    sum_of_squares += errors.sum_of_squares;
    nodes += static_cast<double>(patch.lattice.nodes());
  }
  compressed.rms_error = std::sqrt(sum_of_squares / nodes);
  return compressed;
}

}  // namespace warpsmith::projections
