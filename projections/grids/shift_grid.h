// The part of a grid file that one kind of step reads, laid out for a kernel.
#pragma once

#include <array>
#include <cmath>

#include "emit/trace/paged_floats.h"
#include "projections/grids/raster.h"

namespace warpsmith::projections {

/// A grid or subgrid of shifts.
struct Patch {
  Lattice lattice;
  /// The earlier patch that this one refines, or -1.
  int parent = -1;
  bool biquadratic = false;
  /// Where its values start: node by node, each with its channels side by side.
  std::size_t offset = 0;
  /// Above 0 the values are factors instead: `rank` numbers for each row, then as many for each channel of
  /// each column. A node's value is the dot product of its row's and its column's.
  std::size_t rank = 0;
};

struct GridLayout {
  /// Of those that hold a point the first counts, and within it the first of its children, and so on.
  std::vector<Patch> patches;
  int channels = 0;
  /// Added to x and y after the shift; it keeps large offsets out of the floats.
  std::array<double, 2> constant = {};
};

/// A grid with all its values.
struct ShiftGrid : GridLayout {
  std::vector<float> values;
};

/// A grid whose values are still in its file.
struct OpenGrid : GridLayout {
  std::size_t size = 0;
  emit::PagedFloats::Loader load;
};

struct GridUse {
  enum class Kind {
    horizontal,   ///< For hgridshift: east and north, in radians.
    vertical,     ///< For vgridshift.
    translation,  ///< For xyzgridshift: geocentric x, y and z.
    velocity,     ///< For deformation: east, north and up, in millimetres a year.
    // For defmodel: east, north and up, in metres or degrees. What the component does not move is zero.
    horizontal_displacement,
    vertical_displacement,
    three_d_displacement,
    // For gridshift, by each raster's TYPE: in seconds of arc or metres, and perhaps without any patch.
    typed_horizontal,
    typed_three_d,
    typed_vertical,
    low_rank,  ///< A file of compress_grid: like `horizontal` with two channels, or like `vertical`.
  };
  Kind kind = Kind::horizontal;
  /// The magnitude beyond which a value of a GTX file means no data.
  double largest_height = INFINITY;
  /// Whether horizontal displacements are in degrees.
  bool in_degrees = false;

  auto operator<=>(const GridUse&) const = default;
};

/// Throws InvalidInput, with the name, when the file has nothing of the kind or has it in unknown units.
OpenGrid open_grid(const GridFile& file, const GridUse& use);

/// The same, and reads all the values.
ShiftGrid read_grid(const GridFile& file, const GridUse& use);

}  // namespace warpsmith::projections
