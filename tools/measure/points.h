// Sample points, and the distance in metres between two results for them.
#pragma once

#include <cstdint>
#include <vector>

#include "warpsmith/transformer.h"

namespace warpsmith::measure {

/// z and t may be empty.
struct Points {
  std::vector<double> x, y, z = {}, t = {};

  std::size_t size() const { return x.size(); }
  void add(double new_x, double new_y) {
    x.push_back(new_x);
    y.push_back(new_y);
  }
  /// The first points.
  Points head(std::size_t count) const;
};

/// Uniform in the box, and the same for a given seed on every platform. A box whose xmin is above its xmax
/// crosses the antimeridian.
Points scatter(const Bounds& box, std::size_t count, std::uint64_t seed = 1);

/// `hot` with each point replaced by that of `cold` with the given probability.
Points mix(Points hot, const Points& cold, double cold_share);

/// Moves every point to a band outside the box, a tenth of its size wide.
Points moved_outside(Points points, const Bounds& box);

/// The box's edges, the poles, the date line, the axes, and numbers that are no coordinates.
Points edge_points(const Bounds& box);

Points transformed(const Transformer& transformer, Points points, const TransformOptions& options = {});

/// The inputs of a direction that belong to these longitudes and latitudes: for the inverse, their images.
Points inputs_at(const Transformer& transformer, Direction direction, const Points& places);

/// Whether the results are longitudes and latitudes.
bool gives_angles(const Transformer& transformer, Direction direction);

/// Metres between the points of `a` and those of `b`, heights included. Angles are degrees of longitude and
/// latitude on a sphere of 6,400 km, which no Earth ellipsoid exceeds. A distance is infinite where the two
/// disagree on whether the point failed or is NaN.
std::vector<double> distances(const Points& a, const Points& b, bool angles);

/// The greatest of them, or 0.
double worst(const std::vector<double>& distances);

}  // namespace warpsmith::measure
