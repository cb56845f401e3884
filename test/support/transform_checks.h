// The benchmark's cases as test data, and the checks of whole transformations that every back end must pass.
#pragma once

#include "test/support/crs_oracle.h"

namespace warpsmith::test {

struct Job {
  std::string name;  ///< The case's name and the direction, as "tmerc forward".
  Transformer transformer;
  Direction direction;
  bool geographic_output;
  /// Random points of the case's box, its corners among them; for an inverse, their images.
  PointSet points;
};

/// Both directions of every case.
std::vector<Job> benchmark_jobs(std::size_t points);

/// Points all over the world and beyond it, with poles, the date line, zeros, infinities and NaN.
PointSet awkward_points(const Job& job);

/// Whether the two have the same bits, with all NaNs counted as equal.
testing::AssertionResult same_bits(const PointSet& input, const PointSet& a, const PointSet& b);

/// UTM, Web Mercator, Lambert-93 and two datum chains, on 100,000 points each way, against libproj running
/// the same pipeline.
void expect_main_jobs_match_proj(const TransformOptions& options);

/// Shuffling the points, cutting them into chunks or mixing in awkward ones changes no bits.
void expect_points_are_independent(const TransformOptions& options);

}  // namespace warpsmith::test
