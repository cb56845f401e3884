// The one immutable list of implementations. Where each may be chosen is separate data: qualifications.h.
#pragma once

#include <span>
#include <string_view>

#include "projections/body/strategies.h"
#include "warpsmith/strategies.h"

namespace warpsmith::runtime {

inline constexpr const char* native_gpu_id = "native.libdevice";
inline constexpr const char* native_cpu_id = "native.libm";

/// The bound of every implementation but native, in metres.
inline constexpr double error_bound = 1e-8;

struct Implementation {
  using Role = projections::Strategy::Kind;

  StrategyInfo info;
  Role role = Role::native;
  projections::Example example;
  /// Null for a native one.
  const projections::Strategy* strategy = nullptr;

  /// That of the example.
  Direction direction() const {
    return info.direction == "inverse" ? Direction::inverse : Direction::forward;
  }
  /// Where its cold points lie: by default, the example's box grown to twice the size.
  Bounds cold_box() const;
  /// The example, with its box as the area of interest if it is to be fitted.
  Transformer example_transformer() const;
};

std::span<const Implementation> implementations();

/// Null for an unknown ID.
const Implementation* find_implementation(std::string_view id);

}  // namespace warpsmith::runtime
