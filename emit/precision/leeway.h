// How much accuracy a piece of a body may give up, and where it has to keep the rest.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace warpsmith::emit {

struct Interval {
  double low = 0, high = 0;
};

/// An interval for each input. A word or a mask has the one value `low`.
using InputBox = std::vector<Interval>;

struct Leeway {
  /// Every point that the piece serves lies in one of these.
  std::vector<InputBox> boxes;
  /// The metres in one unit of x, y and z, which are the first three outputs.
  std::array<double, 3> metres = {1, 1, 1};
  /// How many metres a result may move.
  double budget = 0;
  /// Whether the boxes may hold places that magnify errors without bound, such as a pole or a horizon.
  bool singular = false;
};

/// Samples keep this share of a box away from its sides, so that a guard of the box lets them pass.
inline constexpr double box_inset = 1e-9;

/// Points that are spread evenly over a box, always the same. Its corners come first, and every third point
/// after them lies on an edge, where polynomials are at their worst. Two ranges of `index` share no point.
std::vector<double> spread_point(const InputBox& box, int index);

}  // namespace warpsmith::emit
