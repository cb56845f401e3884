// What a call's tolerance means where there is no fit, and the error that a kernel really has.
#pragma once

#include "emit/precision/leeway.h"
#include "emit/trace/body.h"
#include "projections/select/call.h"

namespace warpsmith::projections {

/// The leeway of a plan's hot path. It is not tied to an area of use: its one box holds the whole world, as
/// the pipeline takes it. Empty at a tolerance too fine to gain anything, and where the world cannot be
/// sampled: with several candidates, a grid, a time column, or an end that is neither geographic nor
/// projected.
std::optional<Leeway> world_leeway(const Plan& plan, const Call& call);

/// Whether x, y and z lie in the box.
Mask lies_in(const InputBox& box, const Point& point);

/// The greatest distance in metres between the body and the reference, on points of these boxes of the call's
/// inputs, or else of the world. Empty if there is nothing to measure.
std::optional<double> measure_error(const Plan& plan, const Call& call, const Body& body,
                                    std::vector<Bounds> boxes);

}  // namespace warpsmith::projections
