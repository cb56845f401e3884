// From what the user names to a plan, through libproj.
#pragma once

#include "projections/plan.h"

namespace warpsmith::runtime {

struct Lookup {
  projections::Plan plan;
  std::vector<OperationInfo> operations;
  std::vector<std::string> warnings;
};

Lookup look_up_crs(const std::string& source, const std::string& target, const CrsOptions& options);
Lookup look_up_pipeline(const std::string& text, const std::optional<Bounds>& area_of_interest);

}  // namespace warpsmith::runtime
