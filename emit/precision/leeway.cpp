#include "emit/precision/leeway.h"

#include <cmath>

namespace warpsmith::emit {

std::vector<double> spread_point(const InputBox& box, int index) {
  // Multiples of these fill a square or a cube more evenly than random numbers do. The first two are the
  // reciprocal of the plastic number and its square.
  constexpr std::array strides = {0.7548776662466927, 0.5698402909980532, 0.4142135623730951,
                                  0.2360679774997897};
  std::vector<double> point(box.size());
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    double share = std::fmod(0.5 + index * strides[axis % strides.size()], 1);
    if (index < 8) {
      share = index >> axis % 3 & 1;
    } else if (index % 3 == 0 && axis == std::size_t(index / 3 % 2)) {
      share = index / 6 % 2;
    }
    point[axis] =
        box[axis].low + (box[axis].high - box[axis].low) * std::lerp(box_inset, 1 - box_inset, share);
  }
  return point;
}

}  // namespace warpsmith::emit
