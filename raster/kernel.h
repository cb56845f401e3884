// A warp as its kernel sees it: a structure, which is compiled, and numbers, which are parameters.
#pragma once

#include <string>

#include "emit/entry/lanes.h"
#include "raster/tiles.h"

namespace warpsmith::raster {

struct Structure {
  enum class Nodata : std::uint8_t { none, number, nan };

  Resampling resampling;
  bool widened, wraps, several_bands, keeps;
  emit::lanes::Type source, destination;
  Nodata source_nodata;
  /// Whether a result that equals the destination's no-data number must step off it.
  bool avoids_nodata;
  bool source_mask, destination_mask;
  /// Whether the numbers of a row follow each other, in the samples and in the mask.
  bool dense_source, dense_destination;
  /// Whether there is a table that says which pixels lie in the rim, where neighbours stand in for holes.
  bool has_rim;

  /// Whether a pixel has a small, fixed square of taps.
  bool has_fixed_taps() const { return resampling < Resampling::lanczos && !widened; }
  /// Floats suffice unless an image has doubles or 32-bit integers.
  bool sums_doubles() const {
    const auto is_wide = [](PtxType type) { return type != PtxType::f32 && bit_width(type) >= 32; };
    return is_wide(source) || is_wide(destination);
  }
  std::string key() const { return {reinterpret_cast<const char*>(this), sizeof *this}; }
};
static_assert(std::has_unique_object_representations_v<Structure>);

/// The parameters. The destination's columns and rows count from the corner of the plan's first tile.
namespace slot {

/// What follows the address of an array.
enum Stride { column_stride = 1, row_stride, band_stride, array_size };

/// Where two are named together, the one for rows follows that for columns.
enum Slot {
  // clang-format off
  tiles, tiles_per_row, places, bands,
  first_column, first_row, end_column, end_row,            // Of the destination's window.
  source_width, source_height,                             // Of the whole source; the width is its period.
  window_column, window_row, window_width, window_height,  // Of the source's window.
  column_reach, row_reach, column_compression, row_compression,
  source_nodata, fill, beside_fill,
  source, source_mask = source + array_size,
  destination = source_mask + array_size, destination_mask = destination + array_size,
  rim = destination_mask + array_size,                     // A GPU's kernel has this one only if it reads it.
  count,
  // clang-format on
};

}  // namespace slot

using Parameters = std::array<std::int64_t, slot::count>;

/// An object of `void (parameters, row, first column, end column)`. The first column begins a tile.
std::string host_object(const Structure& structure);

/// A block is a tile wide and `groups` high, and each thread takes `rounds` times `lanes` rows of its column.
/// The grid's x and z count tiles, and its y the blocks of a tile.
struct DeviceShape {
  int lanes, rounds, groups, max_registers;

  int blocks_per_tile() const { return tile_side / (lanes * rounds * groups); }
};

DeviceShape device_shape(const Structure& structure);
std::string device_code(const Structure& structure, const Target& target);

}  // namespace warpsmith::raster
