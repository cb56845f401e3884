// One step of a pipeline, as portable code. A step's constructor validates its parameters and computes its
// constants, as uniforms; after that it is immutable.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "emit/math/math.h"
#include "emit/trace/control.h"
#include "warpsmith/transformer.h"

namespace warpsmith::projections {

using namespace emit;

/// Longitude and latitude are x and y. Without a time, t is infinite. Steps leave alone the components that
/// they do not change, and need not handle NaN: the kernel does that around the whole pipeline.
struct Point {
  Real x, y, z, t;
  Mask failed;
  /// What `push` has saved of each component.
  std::array<std::vector<Real>, 4> stacks = {};

  Variables variables() { return {x, y, z, t, failed}; }
};

/// The unit of x and y at one end of a step. `any` takes on that of its neighbour.
enum class Units { any, radians, degrees, other };

class Step {
 public:
  virtual ~Step() = default;
  virtual void forward(Point& point) const = 0;
  virtual void inverse(Point& point) const = 0;
  /// The ends as seen going forward.
  virtual Units input_units() const { return Units::any; }
  virtual Units output_units() const { return Units::any; }
};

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

  void apply(Point& point) const {
    direction == Direction::forward ? step->forward(point) : step->inverse(point);
  }
};

}  // namespace warpsmith::projections
