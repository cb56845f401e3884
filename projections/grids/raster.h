// What a grid file holds, whatever its format.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "projections/grids/grid_file.h"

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

/// A rectangle of a raster's nodes.
struct Window {
  std::size_t left = 0, bottom = 0, width = 0, height = 0;
  /// For each band that was asked for: rows from the south, each from the west. NaN where there is no data.
  std::vector<std::vector<float>> values;
};

/// A grid or subgrid.
struct Raster {
  Lattice lattice;
  GridItems metadata;
  std::vector<GridItems> bands;
  /// Reads some bands of the tile, or the few rows, that hold a node. Any thread may call it.
  std::function<Window(std::size_t column, std::size_t row, std::span<const std::size_t> bands)> read;
  /// GTX files also mark missing data by a height too large to be real.
  bool large_means_missing = false;
};

inline constexpr std::size_t most_rasters = 1024;
/// Rows are read together until a window has about so many nodes.
inline constexpr std::size_t nodes_in_window = 1 << 14;

/// Reads the headers of GeoTIFF, NTv2, CTable2, or GTX if the name ends in .gtx. Throws InvalidInput, with
/// the name, for a file that is none of them, or truncated or inconsistent; sizes are checked before memory
/// is taken.
std::vector<Raster> open_rasters(const GridFile& file);

std::vector<Raster> open_geotiff(const GridFile& file);

/// The number in an item of metadata, or `otherwise` where the item is empty. Refuses any other text.
double read_item(std::string_view text, double otherwise, std::string_view item, const std::string& name);
/// Refuses a lattice that is degenerate or lies off the globe.
void check_lattice(const Lattice& lattice, const std::string& name);

}  // namespace warpsmith::projections
