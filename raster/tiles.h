// How a plan holds its positions. The destination is cut into tiles, counted from the corner of its whole
// grid, and what a tile holds depends on nothing but the job. That is why any window gives the same bits.
#pragma once

#include <array>
#include <cstdint>

#include "warpsmith/raster.h"

namespace warpsmith::raster {

inline constexpr int tile_shift = 6, tile_side = 1 << tile_shift, tile_pixels = tile_side * tile_side;

/// A position is rounded to a step of 1/8192 of a source pixel. So a centre that falls on an edge, as all do
/// when a grid is halved, lands on the same side of it everywhere.
inline constexpr int step_bits = 13, steps_per_pixel = 1 << step_bits;

/// A float below `polynomial_range` in size, once this is added to it, counts steps in its last bits.
inline constexpr float step_rounder = 1536, polynomial_range = 500;

/// A position along one axis of the source.
struct Place {
  std::int32_t cell, steps;
};

/// The most pixels along a grid's side, and the cell of a point that has no position.
inline constexpr int largest_side = 1 << 28, nowhere = -2 * largest_side;

/// A cubic in x and y, which count pixels from the tile's centre. Its terms are 1, x, x², x³, y, xy, x²y, y²,
/// xy² and y³.
using Cubic = std::array<float, 10>;

struct Tile {
  /// What holds for the tile's pixels in the plan's window.
  enum Kind : std::int32_t {
    outside,   ///< None has a result.
    interior,  ///< The cubics give the positions, and all taps lie in the source and off its seam.
    border,    ///< The cubics give the positions.
    listed,    ///< The positions are a block of the plan's list of places.
  };

  /// The source's column and row, less those of `origin`.
  std::array<Cubic, 2> cubics = {};
  std::array<std::int32_t, 2> origin = {nowhere, nowhere};
  Kind kind = outside;
  /// For each pixel, row by row, a block has the column and the row of each of its points.
  std::int32_t block = 0;
};
static_assert(sizeof(Tile) % 16 == 0);

/// An average needs the top-left and the bottom-right corner of a pixel, and all else only its centre.
constexpr int points_per_pixel(Resampling resampling) { return resampling == Resampling::average ? 2 : 1; }

/// What is taken off each position, so that an interpolation finds the centres of pixels at whole numbers.
constexpr double position_shift(Resampling resampling) {
  return resampling == Resampling::nearest || resampling == Resampling::average ? 0 : 0.5;
}

}  // namespace warpsmith::raster
