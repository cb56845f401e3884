// Boxes of longitude and latitude, which may cross the antimeridian, and boxes around their images.
#pragma once

#include "runtime/crs/lookup.h"

namespace warpsmith::runtime {

inline constexpr Bounds whole_world = {-180, -90, 180, 90};

/// Throws InvalidInput unless the box is in degrees of longitude and latitude.
void check_area_of_interest(const Bounds& area);

/// What two areas share; the wider piece if there are two.
std::optional<Bounds> intersect_areas(const Bounds& a, const Bounds& b);
bool area_contains(const Bounds& area, double longitude, double latitude);
/// The eastern edge, made greater than the western one by a turn where needed.
inline double unwrapped_east(const Bounds& area) { return area.xmax + (area.xmax < area.xmin ? 360 : 0); }

struct Outline {
  std::vector<double> x, y;
};

/// Once around the box from its lower left corner, with `steps` points an edge. xmax must not be below xmin.
Outline outline_of(const Bounds& box, int steps);

/// The box around the finite points, or nothing when there are none.
std::optional<Bounds> box_around(const Outline& points);

/// The same for a closed ring with the given axes. A geographic one may cross the antimeridian, which makes
/// its least longitude the greater number, or go all the way round.
std::optional<Bounds> box_around_ring(Outline ring, const Axes& axes);

inline Bounds transposed(const Bounds& box) { return {box.ymin, box.xmin, box.ymax, box.xmax}; }

}  // namespace warpsmith::runtime
