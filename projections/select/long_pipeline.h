// Runs a very long pipeline as a loop over its stages, which holds the code of each kind of stage once.
//
// Ordinarily every stage has code of its own, which is fastest. But 64 geodesic projections in a row would
// take a quarter of a minute to compile.
#pragma once

#include "projections/select/plan.h"

namespace warpsmith::projections {

/// Whether the plan is one pipeline, and longer than any that joins two CRSs.
bool is_long_pipeline(const Plan& plan);

/// run(i, point) applies stages[i]. It is traced more than once.
void run_long_pipeline(const std::vector<Stage>& stages, Point& point,
                       const std::function<void(std::size_t, Point&)>& run);

}  // namespace warpsmith::projections
