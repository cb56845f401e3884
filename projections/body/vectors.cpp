#include "projections/body/vectors.h"

#include "projections/math/numerics.h"

namespace warpsmith::projections {
namespace {

/// The lengths on the ground of a unit of each coordinate, up to a common factor.
std::array<Real, 2> unit_lengths(const VectorFrame& frame, const Real& x, const Real& y) {
  if (frame.unit == 0) return {1, 1};
  const SinCos phi = sincos_of_latitude((frame.latitude_first ? x : y) * Real::uniform(frame.unit));
  const Real es = Real::uniform(frame.es), eastward = phi.cos * fma(-es, square(phi.sin), 1);
  return frame.latitude_first ? std::array{1 - es, eastward} : std::array{eastward, 1 - es};
}

}  // namespace

PointFunction vector_turner(Linearization job, const VectorFrame& from, const VectorFrame& to) {
  return [job = std::move(job), from, to](std::span<const Real> inputs) {
    std::array point = {inputs[0], inputs[1]};
    if (from.unit != 0) {
      // A pole has no east, so it is moved a little along its meridian.
      const Real per_radian = Real::uniform(1 / from.unit), limit = (half_pi - 1e-7) * per_radian;
      Real& latitude = point[from.latitude_first ? 0 : 1];
      latitude =
          select(abs(latitude) <= (half_pi + 1e-12) * per_radian, clamp(latitude, -limit, limit), latitude);
    }
    const std::vector<Dual> image = job.at(point);
    const auto before = unit_lengths(from, point[0], point[1]),
               after = unit_lengths(to, image[0].value, image[1].value);
    const Real &u = inputs[2], &v = inputs[3], length = hypot(u, v);
    const Real dx = u * before[1], dy = v * before[0];
    std::vector<Real> turned(2);
    for (int k = 0; k < 2; ++k) turned[k] = after[k] * fma(image[k].slopes[0], dx, image[k].slopes[1] * dy);
    const Real scale = select(length == 0, 0, length / hypot(turned[0], turned[1]));
    for (Real& component : turned)
      component = select(is_finite(image[0].slopes[0]), component * scale, image[0].slopes[0]);
    return turned;
  };
}

}  // namespace warpsmith::projections
