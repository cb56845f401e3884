// Checks the images of a warp, and describes them to the kernel.
#pragma once

#include "raster/kernel.h"
#include "raster/positions.h"

namespace warpsmith::raster {

/// The bytes that an array spans.
struct Extent {
  std::uintptr_t address = 0;
  std::size_t bytes = 0;
  const char* name = "";
};

struct Call {
  /// Throws InvalidInput.
  Call(const Mapping& mapping, const Filter& filter, const Positions& positions, const Image& source,
       const Image& destination, const WarpOptions& options);

  /// The parameters, once it is known where the plan's table is.
  Parameters parameters_with(std::uintptr_t table) const;

  Structure structure{};
  /// The tiles, of which the kernel sees only these.
  Window tiles;
  /// The destination's window, from the corner of the first tile.
  Window window;
  std::vector<Extent> extents;

 private:
  void describe_array(int first_slot, const char* name, const Samples& samples, const Image& image,
                      bool on_device);
  void describe_nodata(const Image& source, const Image& destination);

  Parameters parameters_{};
};

}  // namespace warpsmith::raster
