// UTM with a zone for each point, in one kernel.
#pragma once

#include "warpsmith/column_function.h"

#pragma GCC visibility push(default)
namespace warpsmith {

struct UtmOptions {
  /// One of PROJ's names. The datum is not changed.
  std::string ellipsoid = "WGS84";
  /// As TransformOptions::tolerance.
  double tolerance = finest_tolerance;
};

// A zone is a whole number from 1 to 60, and negative in the southern hemisphere: 31 is EPSG:32631, and −31
// is EPSG:32731. Its column may be of any type. Angles are in degrees. A point that cannot be transformed, or
// whose zone is no zone, is infinite in both coordinates, and one with a NaN is NaN.

/// (longitude, latitude) to (easting, northing, zone). A point takes the zone of 6° that it lies in, on a
/// boundary the one to the east or north, and 0 if it has no result.
ColumnFunction to_own_utm_zones(const UtmOptions& options = {});
/// (longitude, latitude, zone) to (easting, northing).
ColumnFunction to_utm_zones(const UtmOptions& options = {});
/// (easting, northing, zone) to (longitude, latitude).
ColumnFunction from_utm_zones(const UtmOptions& options = {});

}  // namespace warpsmith
#pragma GCC visibility pop
