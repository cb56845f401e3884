// The short way through a call of Transformer.transform: scalars, and lists, tuples and NumPy arrays that are
// small enough for the general way's Python code to take longer than their points do.
#pragma once

#include "python/native/bindings.h"
#include "warpsmith/point_transform.h"

namespace warpsmith::python {

/// Used with the GIL held.
class FewPoints {
 public:
  explicit FewPoints(Transformer transformer) : transformer_(std::move(transformer)) {}

  /// Gives what the general way would, or None for anything that is left to it. That includes all bad input
  /// and, with `errcheck`, a failed point, so that the errors are worded in one place.
  nb::object run(nb::handle x, nb::handle y, nb::handle z, nb::handle t, nb::handle options,
                 nb::handle errcheck);

 private:
  /// A kind of call on one point that has been made before.
  struct Seen {
    nb::object options;
    int dimensions = 0;
    std::optional<PointTransform> transform = {};
  };

  /// Null unless all are numbers or arrays with no axes, and `run_one` takes them.
  nb::object run_on_scalars(std::span<const nb::handle> objects, nb::handle options, nb::handle errcheck);
  /// False the first time, since a job of one point would not repay the preparation.
  bool run_one(std::span<double> point, nb::handle options);

  Transformer transformer_;
  std::array<Seen, 4> seen_;
  std::size_t next_ = 0;
};

}  // namespace warpsmith::python
