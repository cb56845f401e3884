// The rim is made of the source pixels that a horizon cuts: their top-left, top-right or bottom-left corner
// has no place in the destination. A satellite's image has no data in many of them, because their centres
// look into space. As in GDAL, a neighbour stands in for such a pixel, so that the limb has no ragged gap.
#pragma once

#include "raster/positions.h"

namespace warpsmith::raster {

/// Says which pixels of the plan's tiles have their position in the rim, or gives nothing if none has.
///
/// The table begins with an int32 for each tile: the offset of its flags in the table, counted in
/// `tile_pixels` bytes, or 0 if it has none. A tile's flags are a byte for each pixel, row by row.
std::optional<emit::Table> find_rim(const Mapping& mapping, const Positions& positions, int threads);

}  // namespace warpsmith::raster
