// What a budget of error buys: shorter polynomials, shorter divisions, and nodes in fp32.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "emit/precision/sensitivity.h"

namespace warpsmith::emit {

/// Changes to a body's nodes.
struct Savings {
  /// For each node, whether it is computed in fp32.
  std::vector<bool> narrow;
  /// For the steps of Horner's rule that are left of a shortened polynomial, their new coefficients: the one
  /// that is added, and for the first step also the one that is multiplied.
  struct Step {
    double addend;
    std::optional<double> leading;
  };
  std::map<NodeId, Step> steps;
  /// Divisions that take a reciprocal in fp32 and one Newton step, which gives 46 bits.
  std::set<NodeId> divisions = {};

  bool empty() const;
};

/// The errors of all the changes, each at its worst, add up to no more than the budget. Polynomials and
/// divisions are shortened only if `shorten`, which needs ranges that were searched for.
Savings choose_savings(const Body& body, const std::vector<Sensitivity>& sensitivities, double budget,
                       bool shorten);

/// The gather of the table from which a node is read as a double, if it is.
NodeId gather_behind(const Graph& graph, NodeId id);

}  // namespace warpsmith::emit
