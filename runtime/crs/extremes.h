// A search for the points of a box whose images lie furthest west, south, east and north.
#pragma once

#include <array>
#include <functional>

#include "runtime/crs/area.h"

namespace warpsmith::runtime {

/// Points of a box, and their images with the longitude or the easting first.
struct Samples {
  Outline points, images;
};

struct Extreme {
  double x, y, image_x, image_y;
};

/// How far out an image lies on a side: 0 is the west, 1 the south, 2 the east and 3 the north.
using Reach = std::function<double(int side, double x, double y)>;

/// Climbs from the best of the samples, which are about `spacing` of the box's size apart, and of which some
/// must have an image.
std::array<Extreme, 4> find_extremes(const Bounds& box, const Samples& samples, double spacing,
                                     const std::function<Outline(const Outline&)>& images_of,
                                     const Reach& reach);

}  // namespace warpsmith::runtime
