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
  /// The table of the rim may be null. Throws InvalidInput.
  Call(const Mapping& mapping, const Filter& filter, const Positions& positions, const emit::Table* rim_table,
       const Image& source, const Image& destination, const WarpOptions& options);

  /// The parameters, once it is known where the tables are.
  Parameters parameters_with(const std::function<std::uintptr_t(const emit::Table&)>& address_of) const;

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

  const emit::Table *table_, *rim_table_;
  Parameters parameters_{};
};

}  // namespace warpsmith::raster
