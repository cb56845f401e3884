// Makes a ColumnFunction of any portable code, which then runs on every back end and in every layout.
#pragma once

#include "emit/trace/body.h"
#include "warpsmith/column_function.h"

namespace warpsmith::runtime {

/// Traces the function on our own special functions, so that every processor gives the same bits. It must own
/// what it refers to, because the reference back end calls it again, on uniform inputs.
ColumnFunction column_function(std::vector<std::string> inputs, std::vector<std::string> outputs,
                               emit::PointFunction function);

}  // namespace warpsmith::runtime
