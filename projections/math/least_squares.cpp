#include "projections/math/least_squares.h"

#include <Eigen/QR>

namespace warpsmith::projections {

std::vector<double> least_squares(const std::vector<std::vector<double>>& rows,
                                  const std::vector<double>& targets) {
  const auto vector_of = [](const std::vector<double>& v) {
    return Eigen::VectorXd::Map(v.data(), std::ssize(v));
  };
  Eigen::MatrixXd matrix(rows.size(), rows.front().size());
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) matrix.row(i) = vector_of(rows[i]);
  const Eigen::VectorXd solution = matrix.householderQr().solve(vector_of(targets));
  return {solution.begin(), solution.end()};
}

}  // namespace warpsmith::projections
