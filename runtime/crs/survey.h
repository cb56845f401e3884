// Everything that libproj says about a pair of CRSs, as plain data. Planning needs nothing else, so a survey
// can be kept on disk and spare the next process the database.
#pragma once

#include <map>

#include "runtime/crs/lookup.h"

namespace warpsmith::runtime {

struct Survey {
  struct End {
    Axes axes;
    /// For a geocentric CRS, the pipeline from longitude and latitude in degrees to its coordinates.
    std::string from_geographic;
  };

  /// An operation's area of use, or its part on one side of the antimeridian.
  struct Region {
    Bounds area;
    /// The box around it at each end, as proj_trans compares points with it. Degrees at a geocentric end.
    Bounds source, target;
  };

  struct Operation {
    OperationInfo info;
    /// Whether proj_trans would consider it. The others are listed to say what a missing grid costs.
    bool offered = true;
    std::vector<Region> regions;
    /// Its area within those of both CRSs and the area of interest, and the box around that at each end.
    std::optional<Bounds> domain, source_domain, target_domain;
  };

  /// 100 × major + minor. The rule of choice follows it.
  int proj_version = 0;
  End source, target;
  /// What the areas of both CRSs and the area of interest have in common.
  std::optional<Bounds> common_area;
  /// The offered ones first, in PROJ's order.
  std::vector<Operation> operations;
  /// False where proj_trans gives every point to the first operation.
  bool chooses_per_point = false;
  /// Whether libproj dropped the epoch of a CRS from some operation when it put the axes in x/y order.
  bool lost_epoch = false;
  /// The name of the operation whose authority code is CrsOptions::operation, if there is one.
  std::string pinned_name;
  /// The file of each available grid.
  std::map<std::string, std::string> grid_files;
  /// The address of each missing grid that PROJ distributes.
  std::map<std::string, std::string> grid_urls;
  /// The stamp of each grid that was looked for outside the search path, found or not.
  std::map<std::string, std::string> loose_files;
};

/// From the cache, or else from libproj.
Survey find_survey(const std::string& source, const std::string& target, const CrsOptions& options);

}  // namespace warpsmith::runtime
