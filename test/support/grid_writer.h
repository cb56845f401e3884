// Makes up small grid files, in every format that is read.
#pragma once

#include <bit>
#include <functional>
#include <string>
#include <vector>

namespace warpsmith::test {

struct MadeGrid {
  double west, south, spacing;  ///< Degrees.
  int width, height;
  /// Of a band, at a longitude and latitude. Horizontal bands are north then east, in seconds of arc.
  std::function<float(int band, double longitude, double latitude)> value;
  std::string name = "ONE", parent = "NONE";
};

/// A smooth field of a few units, different for each seed.
std::function<float(int, double, double)> ripples(int seed);

std::string ntv2_bytes(const std::vector<MadeGrid>& grids, std::endian order = std::endian::little);
std::string ctable2_bytes(const MadeGrid& grid);
std::string gtx_bytes(const MadeGrid& grid);
/// One to three bands of uncompressed floats, with `items` as the inside of GDAL's metadata.
std::string geotiff_bytes(const MadeGrid& grid, int bands, const std::string& items);

}  // namespace warpsmith::test
