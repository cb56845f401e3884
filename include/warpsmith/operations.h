// Which of a transformer's candidate operations each point takes.
#pragma once

#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith {

/// For each point of host arrays, the position in `operations()` of the one that transforms it, or -1 if none
/// does. It runs on the CPU and costs about as much as the transform, because a point that one operation
/// fails goes on to the next.
std::vector<int> operations_taken(const Transformer& transformer, const Coordinates<const double>& input,
                                  const TransformOptions& options = {});

}  // namespace warpsmith
#pragma GCC visibility pop
