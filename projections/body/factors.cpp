#include "projections/body/factors.h"

#include "emit/math/own_math.h"
#include "emit/math/whole_functions.h"
#include "projections/body/linearization.h"
#include "projections/math/numerics.h"

namespace warpsmith::projections {
namespace {

/// A pole has no east, so it is moved this many radians along its meridian, as in PROJ.
constexpr double pole_clearance = 1e-5;

Real length(const Complex& z) { return hypot(z.re, z.im); }

Real degrees_of(const Real& y, const Real& x) { return fast::atan2(y, x + 1e-300) * (1 / degree); }

/// A step of one semi-major axis on the ground is w·eastward radians of longitude, or w·northward of
/// latitude. Roots and divisions are most of the time of a CPU, so w stays squared until a length takes a
/// root anyway.
struct Metric {
  Metric(const Ellipsoid& ellipsoid, const Real& phi) {
    const SinCos latitude = sincos(phi);
    w2 = fma(-ellipsoid.es, square(latitude.sin), 1);
    northward = w2 * (1 / ellipsoid.one_es);
    ratio = 1 / (northward * latitude.cos);
    eastward = ratio * northward;
  }

  Real length(const Complex& step) const { return sqrt(w2 * fma(step.re, step.re, square(step.im))); }

  Real w2, eastward, northward;
  Real ratio;  ///< eastward / northward.
};

/// Whether the Cauchy–Riemann equations hold, in quadruple precision, at points all over the globe. An
/// analytic map that meets them at unrelated points meets them everywhere.
bool is_conformal(const PointFunction& core, const Ellipsoid& ellipsoid) {
  int confirmed = 0;
  for (const double lam : {0.3, -0.9, 2.3}) {
    for (const double phi : {0.7, -0.2, 1.3, -1.1}) {
      const std::vector<Dual> image = differences(core, std::array<Real, 2>{lam, phi}, 2).outputs;
      if (!is_finite(image[0].value)) continue;
      const Real aspect = 1 / Metric(ellipsoid, phi).ratio;
      const Complex east = {image[0].slopes[0], image[1].slopes[0]};
      const Complex miss = {east.re - aspect * image[1].slopes[1], east.im + aspect * image[0].slopes[1]};
      if (!(length(miss) < 1e-14 * length(east))) return false;
      ++confirmed;
    }
  }
  return confirmed >= 4;
}

/// From the derivatives of x + iy.
std::vector<Real> general_factors(const Complex& by_lam, const Complex& by_phi, const Metric& metric) {
  const Complex east = {by_lam.re * metric.eastward, by_lam.im * metric.eastward};
  const Complex north = {by_phi.re * metric.northward, by_phi.im * metric.northward};
  const Real cross = fma(east.re, north.im, -(east.im * north.re)), area = metric.w2 * cross;
  // The sum and the difference of Tissot's axes, each without cancellation.
  const Real sum = metric.length({east.re + north.im, east.im - north.re});
  const Real difference = metric.length({east.re - north.im, east.im + north.re});
  return {metric.length(north),
          metric.length(east),
          area,
          2 * degrees_of(difference, 2 * sqrt(max(area, 0))),
          degrees_of(cross, abs(fma(east.re, north.re, east.im * north.im))),
          -degrees_of(by_phi.re, by_phi.im),
          (sum + difference) / 2,
          (sum - difference) / 2,
          by_lam.re,
          by_phi.re,
          by_lam.im,
          by_phi.im};
}

/// A conformal map needs one derivative: the other is at right angles to it, and the scale is the same.
std::vector<Real> conformal_factors(const Complex& by_lam, const Metric& metric) {
  const Real scale = metric.length(by_lam) * metric.eastward;
  return {scale,
          scale,
          square(scale),
          0,
          90,
          degrees_of(by_lam.im, by_lam.re),
          scale,
          scale,
          by_lam.re,
          -by_lam.im * metric.ratio,
          by_lam.im,
          by_lam.re * metric.ratio};
}

/// The projection without its frame. Traced, it takes the fast path where there is one.
PointFunction core_of(ProjectionStep step) {
  step.frame = {.a = 1, .lon_0 = 0, .x_0 = 0, .y_0 = 0, .to_meter = 1, .over = true};
  return [step](std::span<const Real> angles) {
    HotPath path({angles[0], angles[1], 0, 0, false});
    Mask done = false;
    if (tracing() && !step.fast_path_guard(Direction::forward).empty()) {
      const WholeFunctions differentiable;
      step.fast_path(Direction::forward, path);
      done = path.finish();
    }
    Real x = path.point.x, y = path.point.y;
    when_rarely(!done, {x, y}, [&] {
      const Planar planar = step.core->forward(angles[0], angles[1]);
      x = select(planar.failed, infinity, planar.x), y = planar.y;
    });
    return std::vector{x, y};
  };
}

}  // namespace

PointFunction factors_of(const ProjectionStep& step, const Real& unit, const Real& meridian) {
  const PointFunction core = core_of(step);
  const bool conformal = is_conformal(core, step.ellipsoid);
  return [map = Linearization(trace(2, core), core, conformal ? 1 : 2, 1), frame = step.frame,
          ellipsoid = step.ellipsoid, unit, meridian, conformal](std::span<const Real> inputs) {
    Point point{fma(inputs[0], unit, meridian), inputs[1] * unit, 0, 0, false};
    frame.geographic_to_core(point);
    point.y = clamp(point.y, pole_clearance - half_pi, half_pi - pole_clearance);
    const std::vector<Dual> image = map.at(std::array{point.x, point.y});
    const auto slope = [&](int direction) {
      return Complex{image[0].slopes[direction], image[1].slopes[direction]};
    };
    const Metric metric(ellipsoid, point.y);
    std::vector<Real> factors =
        conformal ? conformal_factors(slope(0), metric) : general_factors(slope(0), slope(1), metric);
    const Mask good = is_finite(slope(0).re) & is_finite(inputs[0] + inputs[1]) & !point.failed;
    const Real bad = select(is_nan(inputs[0]) | is_nan(inputs[1]), not_a_number, infinity);
    for (Real& factor : factors) factor = select(good, factor, bad);
    return factors;
  };
}

}  // namespace warpsmith::projections
