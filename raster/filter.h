// How wide a job's filter is.
#pragma once

#include "raster/mapping.h"

namespace warpsmith::raster {

struct Filter {
  /// As Plan::scale.
  std::array<double, 2> scale = {1, 1};
  /// A tap at distance d weighs K(d·compression), which is 1 for a filter that is not widened.
  std::array<float, 2> compression = {1, 1};
  /// The taps on each side of a position; 0 for nearest and average.
  std::array<int, 2> reach = {0, 0};

  bool is_widened() const { return compression[0] < 1 || compression[1] < 1; }
};

/// It depends on the two whole grids, and on no window.
Filter filter_of(const Mapping& mapping);

}  // namespace warpsmith::raster
