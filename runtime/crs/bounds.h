// The box around the image of a box.
#pragma once

#include "runtime/crs/lookup.h"

namespace warpsmith::runtime {

/// Transformer::transform_bounds, for a transformer and its look-up.
Bounds image_bounds(const Transformer& transformer, const Lookup& lookup, const Bounds& bounds, int densify,
                    const TransformOptions& options);

}  // namespace warpsmith::runtime
