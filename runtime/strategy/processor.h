// This machine's CPU, and GPUs that are not present.
#pragma once

#include "warpsmith/strategies.h"

namespace warpsmith::runtime {

using warpsmith::Processor;

const Processor& host_processor();

/// The typical card of a target such as "sm_89". Throws InvalidInput for an unknown one.
Processor described_processor(const std::string& target);

}  // namespace warpsmith::runtime
