// The contents of a grid file, whatever its format.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::projections {

/// Regularly spaced nodes, in radians if geographic.
struct Lattice {
  double west = 0, south = 0, dx = 0, dy = 0;
  std::size_t width = 0, height = 0;
  bool geographic = true;

  double east() const { return west + static_cast<double>(width - 1) * dx; }
  double north() const { return south + static_cast<double>(height - 1) * dy; }
  std::size_t nodes() const { return width * height; }
};

/// Metadata, under the names of PROJ's Geodetic TIFF Grids whatever the format.
struct GridItems {
  std::map<std::string, std::string, std::less<>> items;

  /// Empty when absent.
  std::string_view operator[](std::string_view name) const {
    const auto found = items.find(name);
    return found == items.end() ? std::string_view() : found->second;
  }
};

struct Band {
  GridItems metadata;
  /// Rows from the south, each from the west. NaN where there is no data. Empty for a band of accuracies.
  std::vector<float> values;
};

/// A grid or subgrid.
struct Raster {
  Lattice lattice;
  GridItems metadata;
  std::vector<Band> bands;
  /// GTX files also mark missing data by a height too large to be real.
  bool large_means_missing = false;
};

inline constexpr std::size_t most_rasters = 1024;

/// Reads GeoTIFF, NTv2, CTable2, or GTX if the name ends in .gtx. Throws InvalidInput, with the name, for a
/// file that is none of them, or truncated or inconsistent; sizes are checked before memory is taken.
std::vector<Raster> parse_rasters(std::string_view bytes, const std::string& name);

std::vector<Raster> parse_geotiff(std::string_view bytes, const std::string& name);

[[noreturn]] void refuse_grid(const std::string& name, std::string_view reason);
/// Refuses a lattice that is degenerate or lies off the globe.
void check_lattice(const Lattice& lattice, const std::string& name);

}  // namespace warpsmith::projections
