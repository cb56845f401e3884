// The fast path of a whole datum shift: to geocentric coordinates, through a Helmert transformation, and
// back.
#pragma once

#include <span>

#include "projections/datum/helmert.h"

namespace warpsmith::projections {

/// Stages that go from one ellipsoid to another by an affine map which moves no point more than about 2 km.
struct SmallShift {
  /// The shift that the stages begin with, if they do.
  static std::optional<SmallShift> at_start_of(std::span<const Stage> stages);

  std::size_t stage_count() const { return between.size() + 2; }

  /// A point X moves by translation + rotation × X + growth·X.
  struct Similarity {
    Vector3 translation, rotation;
    Real growth;
  };

  Ellipsoid from, to;
  /// The stages between the two conversions.
  std::vector<Stage> between;
  /// Empty if they are no similarity, or depend on the time.
  std::optional<Similarity> similarity = {};
  /// A bound on how far a point moves, plus the gap between the ellipsoids.
  double metres = 0;
};

/// The code of all the small shifts of one call. They get the same structure, so that `dispatch` runs them as
/// one.
class ShiftPath {
 public:
  /// Points outside the area, which is in degrees, can take a little longer. Each shift keeps the tolerance,
  /// in metres, or 2 nm if that is more.
  ShiftPath(std::span<const SmallShift> shifts, const std::optional<Bounds>& area, double tolerance);
  ~ShiftPath();

  void apply(const SmallShift& shift, HotPath& path) const;

 private:
  struct Terms;
  std::unique_ptr<const Terms> terms_;
};

}  // namespace warpsmith::projections
