// How far each node's errors move a body's results. The body is run on sample points, and at each the chain
// rule is applied from the outputs backwards. A search then climbs to the points where each node matters
// most.
#pragma once

#include <cmath>

#include "emit/precision/leeway.h"
#include "emit/trace/body.h"
#include "emit/trace/graph.h"

namespace warpsmith::emit {

/// The worst over the points that the body serves.
struct Sensitivity {
  /// Metres for each unit of error in the node's value. Infinite where that is not known: few samples needed
  /// the node, or a loop or a call reads it.
  double leverage = 0;
  /// Metres for each unit of relative error in its value and in each of its operands.
  double weight = 0;
  /// The range of its value.
  double low = INFINITY, high = -INFINITY;
};

/// For each node of a body whose last output is the mask of the points that it serves. Without `search`, the
/// ranges and weights are those of the first samples alone.
std::vector<Sensitivity> find_sensitivities(const Body& body, const Leeway& leeway, bool search);

/// The point as an Interpreter takes it, with the bits of an integer for each word or mask.
std::vector<double> as_inputs(const Body& body, std::vector<double> point);

/// The value of a constant or a slot that holds a double.
double leaf_value(const Body& body, NodeId leaf);

}  // namespace warpsmith::emit
