// Runs the checks of one gie operation through a Transformer.
#pragma once

#include "tools/cli/gie/script.h"

namespace warpsmith::cli::gie {

struct Failure {
  int line;
  std::string message;
};

struct Outcome {
  int passed = 0, unsupported = 0;
  std::vector<Failure> failures;
  std::string refusal;  ///< Why the operation could not be made, if it could not.
  double worst = 0;     ///< The largest distance from an expected value.
};

/// The checks of an operation that needs a step, a parameter or a grid that we lack count as unsupported,
/// even those that expect a failure.
Outcome run(const Operation& operation, const TransformOptions& options);

}  // namespace warpsmith::cli::gie
