// PROJ pipeline text, planned.
#pragma once

#include <string_view>

#include "projections/step/environment.h"
#include "projections/step/step.h"
#include "warpsmith/error.h"

namespace warpsmith::projections {

struct Pipeline {
  std::vector<Stage> stages;
  Units input_units = Units::any, output_units = Units::any;

  /// The stages that run in a direction, in their order and each with its own direction resolved.
  std::vector<Stage> stages_for(Direction direction) const {
    std::vector<Stage> result;
    const bool forward = direction == Direction::forward;
    for (Stage stage : stages) {
      if (forward ? stage.omit_forward : stage.omit_inverse) continue;
      if (!forward) stage.direction = opposite(stage.direction);
      result.insert(forward ? result.end() : result.begin(), std::move(stage));
    }
    return result;
  }
};

struct UnknownParameter : Unsupported {
  UnknownParameter(const std::string& message, std::string parameter)
      : Unsupported(message), name(std::move(parameter)) {}
  std::string name;
};

/// Throws Unsupported naming an unknown step or parameter, and InvalidInput naming a wrong value.
Pipeline plan_pipeline(std::string_view text, const Environment& environment = {});

}  // namespace warpsmith::projections
