#include "projections/body/linearization.h"

#include "emit/math/own_math.h"
#include "projections/math/numerics.h"

namespace warpsmith::projections {
namespace {

/// Where a direction east has to exist, a pole is moved this many radians along its meridian, as in PROJ.
constexpr double pole_clearance = 1e-5;

Mask are_finite(const std::vector<Dual>& outputs) {
  Real size = 0;
  for (const Dual& output : outputs) {
    for (const Real& slope : output.slopes) size += abs(slope);
  }
  return is_finite(size);
}

/// Replaces the slopes at a point by what those one and two steps away predict, where the function is smooth
/// and they differ from it by more than its own error.
void extrapolate(const std::vector<Dual>& one, const std::vector<Dual>& two, std::vector<Dual>& here) {
  Mask smooth = is_finite(two[0].value), confirmed = true;
  std::vector<Dual> predicted = one;
  for (std::size_t k = 0; k < here.size(); ++k) {
    Real size = 0, change = 0, miss = 0;
    for (std::size_t i = 0; i < here[k].slopes.size(); ++i) {
      predicted[k].slopes[i] = fma(2, one[k].slopes[i], -two[k].slopes[i]);
      change += abs(two[k].slopes[i] - one[k].slopes[i]);
      miss += abs(predicted[k].slopes[i] - here[k].slopes[i]);
      size += abs(one[k].slopes[i]);
    }
    smooth &= change <= 0x1p-14 * size;
    confirmed &= miss * size <= fma(0x1p-32 * size, size, 8 * square(change));
  }
  for (std::size_t k = 0; k < here.size(); ++k) {
    for (std::size_t i = 0; i < here[k].slopes.size(); ++i)
      here[k].slopes[i] = select(smooth & !confirmed, predicted[k].slopes[i], here[k].slopes[i]);
  }
}

/// The lengths on the ground of a unit of each coordinate, up to a common factor.
std::array<Real, 2> unit_lengths(const VectorFrame& frame, const Real& x, const Real& y) {
  if (frame.unit == 0) return {1, 1};
  const SinCos phi = sincos_of_latitude((frame.latitude_first ? x : y) * Real::uniform(frame.unit));
  const Real es = Real::uniform(frame.es), eastward = phi.cos * fma(-es, square(phi.sin), 1);
  return frame.latitude_first ? std::array{1 - es, eastward} : std::array{eastward, 1 - es};
}

}  // namespace

Linearization::Linearization(Body body, PointFunction function, int directions, const Real& radian)
    : body_(std::move(body)), function_(std::move(function)), directions_(directions), radian_(radian) {}

// A formula can be singular where its function is smooth, as one in polar coordinates is at the centre of a
// map. There its slopes are NaN, or a special case makes them zero, or rounding spoils them. So they are also
// taken one and two steps away, and if those agree as a smooth function's do, they are extrapolated back.
std::vector<Dual> Linearization::at(std::span<const Real> inputs) const {
  const Real step = radian_ * 0x1p-18;
  std::vector<Dual> here(body_.output_count(), {0, std::vector<Real>(directions_)}), last = here;
  Real steps = 0;
  Variables variables = {steps};
  for (std::size_t k = 0; k < here.size(); ++k) {
    variables.emplace_back(here[k].value);
    for (Dual* each : {&here[k], &last[k]})
      variables.insert(variables.end(), each->slopes.begin(), each->slopes.end());
  }
  iterate(3, variables, [&] {
    std::vector<Real> near(inputs.begin(), inputs.end());
    near[0] = moved_inward(near[0], steps * (0.75 * step), 2 * step);
    near[1] = moved_inward(near[1], steps * step, 2 * step);
    const Derivatives found = tracing() ? differentiate(body_, near, directions_, radian_)
                                        : differences(function_, near, directions_);
    when_rarely(steps == 2, variables, [&] { extrapolate(last, found.outputs, here); });
    const Mask first = steps == 0;
    for (std::size_t k = 0; k < here.size(); ++k) {
      last[k].slopes = found.outputs[k].slopes;
      here[k].value = select(first, found.outputs[k].value, here[k].value);
      for (int i = 0; i < directions_; ++i)
        here[k].slopes[i] = select(first, last[k].slopes[i], here[k].slopes[i]);
    }
    const Mask flat = last[0].slopes[0] * last[1].slopes[1] == last[0].slopes[1] * last[1].slopes[0];
    steps += 1;
    return is_finite(found.outputs[0].value) & (steps < 3) &
           (found.doubtful | flat | !(are_finite(last) & first));
  });
  const Mask good = is_finite(here[0].value) & are_finite(here);
  for (Dual& output : here) {
    for (Real& slope : output.slopes)
      slope = select(good, slope, select(is_nan(here[0].value), not_a_number, infinity));
  }
  return here;
}

PointFunction factors_of(const ProjectionStep& step, const Real& unit, const Real& meridian) {
  const PointFunction core = [core = step.core](std::span<const Real> angles) {
    const Planar planar = core->forward(angles[0], angles[1]);
    return std::vector{select(planar.failed | !is_finite(planar.y), infinity, planar.x), planar.y};
  };
  return [map = Linearization(trace(2, core), core, 2, 1), frame = step.frame, ellipsoid = step.ellipsoid,
          unit, meridian](std::span<const Real> inputs) {
    Point point{fma(inputs[0], unit, meridian), inputs[1] * unit, 0, 0, false};
    frame.geographic_to_core(point);
    point.y = clamp(point.y, pole_clearance - half_pi, half_pi - pole_clearance);
    const std::vector<Dual> image = map.at(std::array{point.x, point.y});
    const Real &x_lam = image[0].slopes[0], &x_phi = image[0].slopes[1];
    const Real &y_lam = image[1].slopes[0], &y_phi = image[1].slopes[1];

    // The images of unit steps on the ground, to the east and to the north.
    const SinCos phi = sincos(point.y);
    const Real w2 = fma(-ellipsoid.es, square(phi.sin), 1), w = sqrt(w2);
    const Real per_parallel = w / phi.cos, per_meridian = w * w2 * (1 / ellipsoid.one_es);
    const Complex east = {x_lam * per_parallel, y_lam * per_parallel};
    const Complex north = {x_phi * per_meridian, y_phi * per_meridian};
    const Real area = fma(east.re, north.im, -(east.im * north.re));
    // The sum and the difference of Tissot's axes, each without cancellation.
    const Real sum = hypot(east.re + north.im, east.im - north.re);
    const Real difference = hypot(east.re - north.im, east.im + north.re);
    const Real shear = abs(fma(east.re, north.re, east.im * north.im));
    const auto degrees = [](const Real& y, const Real& x) {
      return fast::atan2(y, x + 1e-300) * (1 / degree);
    };
    std::vector<Real> factors = {hypot(north.re, north.im),
                                 hypot(east.re, east.im),
                                 area,
                                 2 * degrees(difference, 2 * sqrt(max(area, 0))),
                                 degrees(area, shear),
                                 -degrees(x_phi, y_phi),
                                 (sum + difference) / 2,
                                 (sum - difference) / 2,
                                 x_lam,
                                 x_phi,
                                 y_lam,
                                 y_phi};
    const Mask good = is_finite(x_lam) & is_finite(inputs[0]) & !point.failed;
    const Real bad = select(is_nan(inputs[0]) | is_nan(inputs[1]), not_a_number, infinity);
    for (Real& factor : factors) factor = select(good, factor, bad);
    return factors;
  };
}

PointFunction vector_turner(Linearization job, const VectorFrame& from, const VectorFrame& to) {
  return [job = std::move(job), from, to](std::span<const Real> inputs) {
    std::array point = {inputs[0], inputs[1]};
    if (from.unit != 0) {
      // Not the whole clearance of the factors, which would turn a vector by as much.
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
