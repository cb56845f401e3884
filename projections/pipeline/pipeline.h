// PROJ pipeline text, planned.
#pragma once

#include <string_view>

#include "projections/pipeline/step.h"
#include "warpsmith/error.h"

namespace warpsmith::projections {

struct GridPool;

struct Environment {
  /// The folders in which grids are looked for, in order.
  std::vector<std::string> grid_folders;
  /// Asked for the file of a grid that is in none of them under its name; empty when there is none.
  std::function<std::string(const std::string& name)> find_renamed_grid;
  /// Grids to take from a shared table instead of their own, or null.
  std::shared_ptr<const GridPool> grid_pool;
};

struct Pipeline {
  std::vector<Stage> stages;
  Units input_units = Units::any, output_units = Units::any;

  /// The stages that run in a direction, in their order and each with its own direction resolved.
  std::vector<Stage> stages_for(Direction direction) const {
    std::vector<Stage> result;
    const bool forward = direction == Direction::forward;
    for (Stage stage : stages) {
      if (forward ? stage.omit_forward : stage.omit_inverse) continue;
      stage.direction =
          (stage.direction == Direction::forward) == forward ? Direction::forward : Direction::inverse;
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
