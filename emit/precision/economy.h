// Mixed precision. Most of the terms of a polynomial are so small that fp32 serves for them, and at a loose
// tolerance some can go altogether. This pass finds them in a traced graph. It decides from the graph and its
// numbers alone, so every processor and every entry gets the same arithmetic, and the same bits.
#pragma once

#include "emit/precision/leeway.h"
#include "emit/trace/control.h"

namespace warpsmith::emit {

/// Traces `compute` with the cheapest arithmetic that moves its results by no more than the budget, and
/// checks that on other points. The variables begin with x, y and z. They are the inputs of the leeway's
/// boxes, and all that `compute` may read of the present trace, or assign. It returns where its results
/// count, and so does this.
Mask economized(const Variables& variables, const Leeway& leeway, const std::function<Mask()>& compute);

}  // namespace warpsmith::emit
