// A strategy is one way to compute a stage. This record is all that the runtime and a body know of one.
#pragma once

#include <optional>
#include <string_view>

#include "projections/step/step.h"

namespace warpsmith::projections {

/// A job that is typical of a family or a strategy.
struct Example {
  /// Takes longitude and latitude.
  std::string_view pipeline;
  /// The degrees in which its points ordinarily lie. The inverse runs on their images.
  Bounds box;
  /// Degrees that fail the guard, where a guard leaves out more than single points.
  std::optional<Bounds> cold = {};
};

struct Strategy {
  enum class Kind {
    native,   ///< The step's own formulas, on the platform's math library.
    general,  ///< Its fast path if it has one, and otherwise its own formulas; both on our math library.
    guarded,  ///< A cheaper formula for the points that pass a guard, and native for the others.
    fitted,   ///< Polynomials for the whole pipeline, and general outside their box.
  };

  std::string id;
  Kind kind = Kind::guarded;
  std::string_view family = {};
  std::optional<Direction> direction = {};  ///< Empty when it serves both.
  /// For people: what it computes with, the setups that it covers, the points that it serves, and its bound.
  std::string operations, domain, guard, error_contract = {};
  Example example = {};
  /// Orders the guarded strategies that cover one stage: the highest wins.
  int rank = 0;
  bool has_fast_path = false;

  /// Whether it is meant for the setup of this stage, whose family and direction are the strategy's.
  bool (*covers)(const Stage& stage) = [](const Stage& /*stage*/) { return true; };
  /// The step that computes a stage which it covers.
  std::shared_ptr<const Step> (*step_for)(const Stage& stage) = [](const Stage& stage) { return stage.step; };
};

}  // namespace warpsmith::projections
