// The derivatives of a function of coordinates, at every point where it is smooth.
#pragma once

#include "emit/math/derivatives.h"
#include "projections/math/portable.h"

namespace warpsmith::projections {

class Linearization {
 public:
  /// `body` is `function` traced with the native library. Both give inf or NaN for a bad point. `radian` is
  /// about the distance in the inputs over which the derivatives change by their own size.
  Linearization(Body body, PointFunction function, int directions, const Real& radian);

  /// Each output with its slopes, which for a bad point are inf or NaN as the output is. The inputs are
  /// traced or known.
  std::vector<Dual> at(std::span<const Real> inputs) const;

 private:
  Body body_;
  PointFunction function_;
  int directions_;
  Real radian_;
};

}  // namespace warpsmith::projections
