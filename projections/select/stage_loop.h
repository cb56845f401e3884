// Runs each point's candidate as a list of stages, in a loop that holds the code of each kind of stage once.
//
// Ordinarily every shape of candidate has code of its own, which is fastest. But heights across North America
// have some 300 candidates that chain the same few grid steps in some 20 ways, and that would take a minute
// to compile.
#pragma once

#include <span>

#include "projections/select/choice.h"

namespace warpsmith::projections {

struct Plan;

/// Whether the candidates chain grid steps in so many ways that the loop is worth its slower run.
bool suits_stage_loop(const Plan& plan);

/// `stages[c]` are those of candidate c, and run(c, i, point) applies the one at position i.
void run_stage_loop(const Choice& choice, std::span<const std::vector<Stage>> stages, Point& point,
                    const std::function<void(int, std::size_t, Point&)>& run);

}  // namespace warpsmith::projections
