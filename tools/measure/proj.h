// The linked libproj's own transformations, as a yardstick for ours.
#pragma once

#include <memory>
#include <string>

#include "tools/measure/points.h"

struct pj_ctx;
struct PJconsts;

namespace warpsmith::measure {

class Proj {
 public:
  /// A pair of CRSs, in x/y order.
  Proj(const std::string& source, const std::string& target);
  /// A pipeline, with degrees at its angular ends.
  explicit Proj(const std::string& pipeline);

  /// Whether this libproj could make the transformation.
  explicit operator bool() const { return operation_ != nullptr; }
  /// In place.
  void transform(Direction direction, Points& points) const;

  static std::string version();

 private:
  std::shared_ptr<pj_ctx> context_;
  std::shared_ptr<PJconsts> operation_;
};

struct ListedCrs {
  std::string code;
  Bounds area;  ///< Degrees.
  bool geographic;
};

/// EPSG's geographic 2-D and projected CRSs that are current and have an area of use.
std::vector<ListedCrs> list_epsg_crs();

}  // namespace warpsmith::measure
