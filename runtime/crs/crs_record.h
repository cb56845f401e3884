// What data must say about its CRS, and whether two ways of saying it agree.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace warpsmith::runtime {

struct CrsRecord {
  /// Without the epoch.
  std::string projjson;
  std::string name;
  /// The EPSG code of the CRS or else of its horizontal part, as spatial databases number it; 0 without one.
  int srid = 0;
  /// Whether the authority's axis order is the opposite of x/y.
  bool north_first = false;
  std::optional<double> epoch = {};
  /// The squared eccentricity of the ellipsoid to which latitudes refer. 0 if they are seen from the centre.
  double es = 0;
};

/// Goes through the cache. Throws InvalidInput for an unknown CRS.
std::shared_ptr<const CrsRecord> find_crs_record(const std::string& crs);

/// Whether a point in x/y order has the same numbers in both by definition, and not just to some accuracy.
/// Throws InvalidInput for an unknown CRS.
bool have_same_coordinates(const std::string& first, const std::string& second);

}  // namespace warpsmith::runtime
