// One step of a pipeline, as portable code. A step's constructor validates its parameters and computes its
// constants, as uniforms; after that it is immutable.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "projections/math/ellipsoid.h"
#include "projections/step/known.h"
#include "warpsmith/transformer.h"

namespace warpsmith::projections {

class HotPath;
class ProjectionStep;

/// Longitude and latitude are x and y. Without a time, t is infinite. Steps leave alone the components that
/// they do not change, and need not handle NaN: the kernel does that around the whole pipeline.
struct Point {
  Real x, y, z, t;
  Mask failed;
  /// What `push` has saved of each component.
  std::array<std::vector<Real>, 4> stacks = {};

  Variables variables() { return {x, y, z, t, failed}; }
};

/// What x and y are at one end of a step. `any` takes on that of its neighbour. `other` is for the end of a
/// CRS that is in neither radians nor degrees.
enum class Units { any, radians, degrees, projected, cartesian, other };

class Step {
 public:
  enum class Kind {
    rearrangement,  ///< Only scales or reorders coordinates.
    meridian,       ///< Only moves longitudes to another meridian.
    stack,          ///< Saves or restores coordinates.
    projection,
    geocentric,  ///< Converts geodetic coordinates to geocentric ones.
    grid,        ///< Reads numbers from a file, so it is not smooth and its text does not define it.
    formula,     ///< Any other smooth function.
  };

  virtual ~Step() = default;
  virtual void forward(Point& point) const = 0;
  virtual void inverse(Point& point) const = 0;

  virtual Kind kind() const { return Kind::formula; }
  virtual bool has_inverse() const { return true; }
  /// The ends as seen going forward.
  virtual Units input_units() const { return Units::any; }
  virtual Units output_units() const { return Units::any; }
  /// The ellipsoid on which a projection or a geocentric conversion takes its angles.
  virtual const Ellipsoid* figure() const { return nullptr; }
  virtual const ProjectionStep* projection() const { return nullptr; }
  virtual Known known() const { return {}; }

  /// In words, the points that the step's fast path serves. Empty when it has none for this setup and
  /// direction.
  virtual std::string fast_path_guard(Direction /*direction*/) const { return {}; }
  /// Called only where there is a guard.
  virtual void fast_path(Direction /*direction*/, HotPath& /*path*/) const {}
};

inline Direction opposite(Direction direction) {
  return direction == Direction::forward ? Direction::inverse : Direction::forward;
}

/// A step in its place in a pipeline.
struct Stage {
  /// The family's main name: "tmerc" for utm too, "cart", "helmert", "unitconvert".
  std::string family;
  std::shared_ptr<const Step> step;
  Direction direction = Direction::forward;
  /// Set by +omit_fwd and +omit_inv: the stage is skipped when the whole pipeline runs that way.
  bool omit_forward = false, omit_inverse = false;
  /// Equal for stages that were planned from the same words, and so compute the same.
  std::string origin = {};

  /// Throws InvalidInput for the inverse of a step that has none.
  void apply(Point& point) const;
  Stage inverted() const;

  Step::Kind kind() const { return step->kind(); }
  /// Whether it does no more than move the coordinates about, which costs nothing and cannot overflow.
  bool only_rearranges() const;
  /// Whether it is worth a decision: a projection, or the datum step that calls special functions.
  bool has_strategies() const { return kind() == Step::Kind::projection || kind() == Step::Kind::geocentric; }
  /// The family under which its strategies are listed.
  std::string strategy_family() const { return kind() == Step::Kind::geocentric ? "helmert" : family; }
  std::string fast_path_guard() const { return step->fast_path_guard(direction); }

  /// The step's formulas if they are of this class, which Known lists. Otherwise null.
  template <class Formulas>
  const Formulas* formulas() const {
    const Known known = step->known();
    return std::holds_alternative<const Formulas*>(known) ? std::get<const Formulas*>(known) : nullptr;
  }
};

}  // namespace warpsmith::projections
