// The private side of the list of strategies that warpsmith/strategies.h declares.
#pragma once

#include "projections/step/strategy.h"
#include "warpsmith/strategies.h"

namespace warpsmith::runtime {

inline constexpr const char* native_gpu_id = "native.libdevice";
inline constexpr const char* native_cpu_id = "native.libm";
inline constexpr const char* fitted_id = "pipeline.fitted";

/// What computes a strategy of the list, which must not be native.
const projections::Strategy& code_of(const StrategyInfo& info);

}  // namespace warpsmith::runtime
