// The value of a source at a position, by the rules that docs/rasters.md states. A branch here only skips
// work, so a pixel's bits do not depend on the other lanes.
#pragma once

#include "raster/kernel.h"

namespace warpsmith::raster {

using emit::lanes::Type;
using emit::lanes::Unit;
using emit::lanes::Value;
using emit::lanes::Values;

/// The number of a band, which is absent if there is only one.
using Band = std::optional<Value>;

/// Whether the pixel that holds a position lies in the rim. It is absent if the structure has no rim.
using InRim = std::optional<Value>;

/// A Place in the kernel. Only the last `step_bits` of its steps count.
struct Coordinate {
  Value cell, steps;
};

/// A column and a row.
using Position = std::array<Coordinate, 2>;

struct Sample {
  Value value;
  /// Clear where there is no data.
  Value present;
};

/// One of the four arrays of a call.
struct Array {
  Value address, column_stride, row_stride;

  Array(Unit& unit, int first_slot, const Band& band);
  Value at(const Value& column, const Value& row) const {
    return advance(advance(address, column, column_stride), row, row_stride);
  }
};

/// One band of the destination's pixel, as it is stored, from the positions of the pixel's points.
Sample sample(Unit& unit, const Structure& structure, const Band& band, std::span<const Position> points,
              const InRim& in_rim, const Value& wanted);

/// The same for fixed taps that all lie in the source, without the checks. It gives up on the lanes that have
/// data in only some taps, and sets them in `unsettled`.
Sample sample_interior(Unit& unit, const Structure& structure, const Band& band, const Position& centre,
                       Value& unsettled);

/// What is stored for a pixel without data.
Sample no_sample(Unit& unit, const Structure& structure);

}  // namespace warpsmith::raster
