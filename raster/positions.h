// Decides, tile by tile, how the pixels of a window find their positions in the source.
#pragma once

#include "emit/trace/table.h"
#include "raster/filter.h"

namespace warpsmith::raster {

struct Positions {
  /// The tiles that the window meets, counted in tiles.
  Window tiles;
  /// Those tiles row by row, and then the blocks of places.
  emit::Table table;
  Window source_window;
  std::size_t exact_pixels = 0;
};

Positions find_positions(const Mapping& mapping, const Filter& filter, const Window& window, int threads);

}  // namespace warpsmith::raster
