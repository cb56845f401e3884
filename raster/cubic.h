// Fits the cubics of a tile to exact positions on a lattice.
#pragma once

#include "raster/mapping.h"
#include "raster/tiles.h"

namespace warpsmith::raster {

/// The lattice's outer ring lies half a spacing outside the tile. So a border that enters the tile, even only
/// with a right-angled corner, has points of the lattice on both sides.
inline constexpr int lattice_spacing = 8, lattice_side = tile_side / lattice_spacing + 2;
inline constexpr int lattice_points = lattice_side * lattice_side;

/// In pixels from the tile's centre.
constexpr double lattice_node(int index) { return lattice_spacing * (index - (lattice_side - 1) / 2.0); }

/// A cubic along one row of its tile, as a function of x.
struct Line {
  Line(const Cubic& c, double y)
      : terms{c[0] + y * (c[4] + y * (c[7] + y * c[9])), c[1] + y * (c[5] + y * c[8]), c[2] + y * c[6],
              c[3]} {}
  double at(double x) const { return terms[0] + x * (terms[1] + x * (terms[2] + x * terms[3])); }

  std::array<double, 4> terms;
};

/// A range that holds the positions along one axis, for a box of pixels counted from the tile's centre.
std::array<double, 2> range_of(const Tile& tile, int axis, const Bounds& box);

/// Takes the positions of the lattice, row by row. Gives nothing unless the cubics are close to all of them.
std::optional<Tile> fit_tile(const double* columns, const double* rows);

/// Whether the cubics are so close to the lattice that they hold between its points too, even if the
/// transform bends sharply along lines that are at least two spacings apart.
bool fits_between_creases(const Tile& tile, const double* columns, const double* rows);

}  // namespace warpsmith::raster
