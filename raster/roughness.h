// Says where the transform may have features that the lattice of a tile would miss.
#pragma once

#include <map>
#include <mutex>

#include "raster/mapping.h"

namespace warpsmith::raster {

/// From the best to the worst.
enum class Roughness {
  smooth,
  /// It reads a datum grid, and bends at the edges of the cells, which are far larger than the lattice's.
  creased,
  /// It reads a finer grid, or the area of an operation ends.
  rough,
};

class RoughnessMap {
 public:
  explicit RoughnessMap(const Mapping& mapping) : mapping_(mapping) {}

  /// Of the tile with this corner. It may be called from many threads at once.
  Roughness of_tile(int left, int top) const;

 private:
  Roughness of_candidate(int candidate, int left, int top) const;

  const Mapping& mapping_;
  mutable std::mutex mutex_;
  /// By the candidate, and the corner of a block of tiles.
  mutable std::map<std::array<int, 3>, Roughness> known_;
};

}  // namespace warpsmith::raster
