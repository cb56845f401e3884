// Carries out the resolver's decision to try a fit, through the caches.
#pragma once

#include "runtime/strategy/resolver.h"

namespace warpsmith::runtime {

/// Puts the fit in the assignment and its description in the decisions, or marks the decision as a fallback.
void attach_fit(const projections::Plan& plan, const projections::Call& call, Resolution& resolution);

}  // namespace warpsmith::runtime
