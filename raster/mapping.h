// The exact way from a pixel of the destination to its position in the source.
#pragma once

#include <vector>

#include "warpsmith/raster.h"

namespace warpsmith::raster {

struct Points {
  std::vector<double> x, y;

  void add(double new_x, double new_y) { x.push_back(new_x), y.push_back(new_y); }
  std::size_t size() const { return x.size(); }
};

/// Throws unless the grid has pixels, and its transform an inverse. `role` names it in the message.
void check_grid(const Grid& grid, const char* role);

/// Throws unless both ends of the transformer are surfaces whose coordinates come in x/y order.
void check_axes(const Transformer& transformer);

/// The centres of `side` by `side` equal parts of a grid, in its pixels.
Points lattice_over(const Grid& grid, int side);

/// From pixels to coordinates.
void apply_affine(const Affine& affine, Points& points);

/// Options under which a point's bits are the same in any call, and on any processor.
TransformOptions exact_options(Direction direction, std::optional<double> epoch);

class Mapping {
 public:
  explicit Mapping(const Job& given);

  /// From pixels of the destination to pixels of the source, or to numbers that are not finite. Longitudes
  /// are taken within half a turn of the source's centre.
  void to_source(Points& points) const;
  void to_destination(Points& points) const;
  /// For each of these points of the source, whether it has no place in the destination's CRS.
  std::vector<bool> beyond_horizon(Points points) const;
  /// The copy of a position in a geographic source that is nearest to another position.
  std::array<double, 2> nearest_copy(std::array<double, 2> position, std::array<double, 2> other) const;
  bool is_geographic() const { return source_turn_ != 0; }
  /// A full turn of longitude if the destination is geographic, and otherwise 0.
  double destination_turn() const { return destination_turn_; }

  const Job job;
  /// The columns after which a source that goes round the Earth repeats; otherwise 0.
  int period = 0;
  /// Whether holes at a horizon are filled, as rim.h tells. As in GDAL, a corner of the source must lie
  /// beyond one, and an average fills none.
  bool may_have_rim = false;

 private:
  double source_turn_ = 0, destination_turn_ = 0;
};

}  // namespace warpsmith::raster
