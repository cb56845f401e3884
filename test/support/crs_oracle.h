// The linked libproj as the judge of datum transformations, and what it takes to compare with it.
#pragma once

#include <gtest/gtest.h>

#include "test/support/environment.h"
#include "tools/measure/proj.h"

struct PJconsts;

namespace warpsmith::test {

using PointSet = measure::Points;
using measure::list_epsg_crs;
using measure::ListedCrs;
using measure::scatter;
using measure::transformed;

class CrsOracle {
 public:
  /// proj_create_crs_to_crs.
  CrsOracle(const std::string& source, const std::string& target, const CrsOptions& options = {});
  /// A pipeline, with degrees at its angular ends.
  explicit CrsOracle(const std::string& pipeline);

  /// Whether libproj could build it.
  bool exists() const { return operation_ != nullptr; }
  PointSet transformed(PointSet points, Direction direction = Direction::forward) const;
  Bounds bounds(const Bounds& box, int densify) const;

 private:
  std::shared_ptr<PJconsts> operation_;
};

/// For as long as it lives, both Warpsmith and the oracle also find the grids of a scratch folder.
class ExtraGrids {
 public:
  ExtraGrids();
  ExtraGrids(const ExtraGrids&) = delete;
  ExtraGrids& operator=(const ExtraGrids&) = delete;
  ~ExtraGrids();

  void add(const std::string& name, const std::string& bytes) const;

 private:
  ScratchFolder folder_;
};

/// The greatest distance in metres. It is infinite where only one side has failed.
struct Disagreement {
  double metres = 0;
  std::size_t index = 0;
  std::size_t compared = 0;  ///< The points that both transformed.
};

/// `geographic` points are longitude and latitude in degrees.
Disagreement disagreement(const PointSet& ours, const PointSet& theirs, bool geographic);

/// Succeeds when the same points fail, some do not, and those are within the tolerance.
testing::AssertionResult agree(const PointSet& input, const PointSet& ours, const PointSet& theirs,
                               bool geographic, double metres);

}  // namespace warpsmith::test
