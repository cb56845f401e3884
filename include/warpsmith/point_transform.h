// For programs that meet their points one at a time.
#pragma once

#include "warpsmith/transformer.h"

#pragma GCC visibility push(default)
namespace warpsmith {

/// A transform of single points on the CPU, planned once, so that a call has nothing to check or look up. It
/// gives the bits of `Transformer::transform`, and may be called from many threads at once.
class PointTransform {
 public:
  /// `dimensions` is 2 for x and y, 3 with z, and 4 with z and t. The back end must be `automatic` or `cpu`.
  explicit PointTransform(const Transformer& transformer, const TransformOptions& options = {},
                          int dimensions = 2);

  /// Overwrites the coordinates, which must be as many as the dimensions.
  void operator()(std::span<double> coordinates) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace warpsmith
#pragma GCC visibility pop
