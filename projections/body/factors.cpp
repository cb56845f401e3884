// An ordinary point stays on the hot path, which has no divisions and no special cases, and where most of the
// work on x and y is dead code because only their slopes are read. The map's symmetry says which slopes are
// needed at all. Any other point is done again by the family's own formulas.
#include "projections/body/factors.h"

#include "emit/math/own_math.h"
#include "emit/math/reciprocals.h"
#include "emit/math/whole_functions.h"
#include "emit/trace/tracer.h"
#include "projections/body/linearization.h"
#include "projections/body/symmetry.h"
#include "projections/math/series.h"

namespace warpsmith::projections {
namespace {

/// A pole has no east, so it is moved this many radians along its meridian, as in PROJ.
constexpr double pole_clearance = 1e-5;

/// Just over sin 22.5°.
constexpr double small_sine = 0.383;

Real small_arcsine(const Real& sine) {
  return Series::excess([](const Real& x) { return asin(x); }, small_sine, 1e-15).odd(sine);
}

/// The degrees of an angle from 0° to 90°. With its sine and cosine at hand that takes no division: it is the
/// nearest multiple of 45°, plus the arcsine of what is left.
Real acute_degrees(const Real& sine, const Real& cosine) {
  if (!tracing()) return atan2(sine, cosine) / degree;
  const Mask low = sine < small_sine, high = cosine < small_sine;
  const Real rest = select(low, sine, select(high, -cosine, (sine - cosine) * sqrt(Real(0.5))));
  return fma(small_arcsine(rest), 1 / degree, select(low, 0, select(high, 90, 45)));
}

/// The degrees of atan2(y, x), given the root of x² + y².
Real degrees(const Real& y, const Real& x, const fast::Root& length) {
  const Real acute = acute_degrees(abs(y) * length.reciprocal, abs(x) * length.reciprocal);
  return copysign(select(x < 0, 180 - acute, acute), y);
}

/// The angular distortion, from the difference of Tissot's axes, their product, and 1 over their sum.
Real distortion(const Real& difference, const Real& area, const Real& per_sum) {
  const Real sine = difference * per_sum;
  // A kernel gets a small angle from its sine alone.
  Real cosine = 1;
  region(Frequency::fallback, (sine >= small_sine) | !tracing(), {cosine},
         [&] { cosine = fast::root(4 * max(area, 0)).value * per_sum; });
  return 2 * acute_degrees(sine, cosine);
}

/// A step of one semi-major axis on the ground is so many radians of longitude, or of latitude.
struct Metric {
  Metric(const Ellipsoid& ellipsoid, const SinCos& phi) {
    const Real w2 = ellipsoid.is_sphere() ? 1 : fma(-ellipsoid.es, square(phi.sin), 1);
    const Real w = fast::root(w2).value, flatter = ellipsoid.is_sphere() ? 1 : w2 * (1 / ellipsoid.one_es);
    ratio = fast::reciprocal(flatter * phi.cos);
    northward = w * flatter;
    eastward = northward * ratio;
  }

  Real eastward, northward;
  Real ratio;  ///< eastward / northward.
};

std::vector<Real> general_factors(const Slopes& slopes, const Metric& metric) {
  const auto& [by_lam, by_phi] = slopes;
  // Where y is a function of the latitude alone, the parallels are level, which saves a root and an angle.
  const bool level = by_lam.im.kind() == Value::Kind::literal && by_lam.im == 0;
  const Complex east = {by_lam.re * metric.eastward, level ? 0 : by_lam.im * metric.eastward};
  const Complex north = {by_phi.re * metric.northward, by_phi.im * metric.northward};
  const fast::Root h = fast::root(squared_length(north)), k = fast::root(squared_length(east));
  const Real area = level ? east.re * north.im : fma(east.re, north.im, -(east.im * north.re));
  const Real dot = fma(east.re, north.re, east.im * north.im);
  // The sum and the difference of Tissot's axes, each without cancellation.
  const fast::Root sum = fast::root(squared_length({east.re + north.im, north.re - east.im}));
  const Real difference = fast::root(squared_length({east.re - north.im, east.im + north.re})).value;
  const Real between =
      level ? 90 - acute_degrees(abs(north.re) * h.reciprocal, abs(north.im) * h.reciprocal)
            : acute_degrees(abs(area) * h.reciprocal * k.reciprocal, abs(dot) * h.reciprocal * k.reciprocal);
  return {h.value,
          level ? abs(east.re) : k.value,
          area,
          distortion(difference, area, sum.reciprocal),
          copysign(between, area),
          -degrees(north.re, north.im, h),
          (sum.value + difference) / 2,
          (sum.value - difference) / 2,
          by_lam.re,
          by_phi.re,
          by_lam.im,
          by_phi.im};
}

/// A conformal map needs one derivative: the other is at right angles to it, and the scale is the same.
std::vector<Real> conformal_factors(const Complex& by_lam, const Real& length, const Real& convergence,
                                    const Metric& metric) {
  const Real scale = length * metric.eastward;
  return {scale,
          scale,
          square(scale),
          0,
          90,
          convergence,
          scale,
          scale,
          by_lam.re,
          -by_lam.im * metric.ratio,
          by_lam.im,
          by_lam.re * metric.ratio};
}

/// On a cone the meridians and parallels cross at right angles, so their scales are Tissot's axes. The slopes
/// are those on the central meridian.
std::vector<Real> conic_factors(const Slopes& central, const Real& angle, bool conformal,
                                const Metric& metric) {
  const Real &east = central.by_lam.re, &north = central.by_phi.im, convergence = angle * (1 / degree);
  const SinCos turn = fast::sincos(angle);
  const Complex by_lam = {east * turn.cos, east * turn.sin};
  if (conformal) return conformal_factors(by_lam, east, convergence, metric);
  const Real h = north * metric.northward, k = east * metric.eastward;
  return {h,         k,
          h * k,     distortion(abs(h - k), h * k, fast::reciprocal(h + k)),
          90,        convergence,
          max(h, k), min(h, k),
          by_lam.re, 0 - north * turn.sin,
          by_lam.im, north * turn.cos};
}

/// The projection without its frame.
PointFunction core_of(const ProjectionStep& step) {
  return [core = step.core](std::span<const Real> angles) {
    const Planar planar = core->forward(angles[0], angles[1]);
    return std::vector{select(planar.failed, infinity, planar.x), planar.y};
  };
}

/// The same for ordinary points, by the fast path if there is one. A third output is 1 where it serves.
Body hot_path_of(ProjectionStep step) {
  step.frame = {.a = 1, .lon_0 = 0, .x_0 = 0, .y_0 = 0, .to_meter = 1, .over = true};
  return trace(2, [&](std::span<const Real> angles) {
    const WholeFunctions differentiable;
    HotPath path({angles[0], angles[1], 0, 0, false});
    if (step.fast_path_guard(Direction::forward).empty()) {
      const Planar planar = step.core->forward(angles[0], angles[1]);
      return std::vector{planar.x, planar.y, select(planar.failed | !is_finite(planar.x + planar.y), 0, 1)};
    }
    step.fast_path(Direction::forward, path);
    const Mask served = path.finish();
    return std::vector{path.point.x, path.point.y, select(served, 1, 0)};
  });
}

class Factors {
 public:
  explicit Factors(const ProjectionStep& step)
      : frame_(step.frame),
        ellipsoid_(step.ellipsoid),
        symmetry_(core_of(step), ellipsoid_, frame_.over),
        directions_(symmetry_.conformal ? 1 : 2),
        hot_path_(hot_path_of(step)),
        formulas_(trace(2, core_of(step)), core_of(step), directions_, 1) {}

  /// The angles are in radians, and the longitude is from Greenwich.
  std::vector<Real> at(const Real& longitude, const Real& latitude) const {
    if (!tracing()) return by_formulas(longitude, latitude);
    Mask served;
    std::vector<Real> factors = by_hot_path(longitude, latitude, served);
    when_rarely(!served, {factors.begin(), factors.end()},
                [&] { std::ranges::copy(by_formulas(longitude, latitude), factors.begin()); });
    return factors;
  }

 private:
  std::vector<Real> by_hot_path(const Real& longitude, const Real& phi, Mask& served) const {
    HotPath path({longitude, phi, 0, 0, false});
    const Real lam = path.longitude(frame_.lon_0, frame_.over).radians();
    path.assume_finite();
    const Metric metric(ellipsoid_, fast::sincos(phi));
    // A cone needs only its central meridian, on which most of a formula drops out.
    const std::optional<Real>& n = symmetry_.cone;
    const Derivatives image = differentiate_fast(hot_path_, std::array{n ? 0 : lam, phi}, directions_, 1);
    const Slopes slopes = Slopes::of(image.outputs);
    const Real angle = !n || *n == 0 ? 0 : *n * lam;
    const std::vector<Real> factors =
        n ? conic_factors(slopes, angle, symmetry_.conformal, metric) : from_slopes(slopes, metric);
    // A special case of a formula may have made a slope zero, or not finite. A cone must not fold.
    const Real area = n ? factors[2] : abs(factors[2]);
    served = path.finish() & (image.outputs[2].value == 1) & !image.doubtful & (area > 0) &
             (area < infinity) & (abs(phi) <= half_pi - pole_clearance);
    if (frame_.over) served &= abs(angle) <= pi;
    return factors;
  }

  std::vector<Real> by_formulas(const Real& longitude, const Real& latitude) const {
    Point point{longitude, latitude, 0, 0, false};
    frame_.geographic_to_core(point);
    const Real phi = clamp(point.y, pole_clearance - half_pi, half_pi - pole_clearance);
    const Slopes slopes = Slopes::of(formulas_.at(std::array{point.x, phi}));
    std::vector<Real> factors = from_slopes(slopes, Metric(ellipsoid_, sincos(phi)));
    const Mask good = is_finite(slopes.by_lam.re) & is_finite(longitude + latitude) & !point.failed;
    const Real bad = select(is_nan(longitude) | is_nan(latitude), not_a_number, infinity);
    for (Real& factor : factors) factor = select(good, factor, bad);
    return factors;
  }

  std::vector<Real> from_slopes(const Slopes& slopes, const Metric& metric) const {
    if (!symmetry_.conformal) return general_factors(slopes, metric);
    const Complex& by_lam = slopes.by_lam;
    const fast::Root length = fast::root(squared_length(by_lam));
    return conformal_factors(by_lam, length.value, degrees(by_lam.im, by_lam.re, length), metric);
  }

  Frame frame_;
  Ellipsoid ellipsoid_;
  Symmetry symmetry_;
  int directions_;
  Body hot_path_;
  Linearization formulas_;
};

}  // namespace

PointFunction factors_of(const ProjectionStep& step, const Real& unit, const Real& meridian) {
  return [factors = Factors(step), unit, meridian](std::span<const Real> inputs) {
    return factors.at(fma(inputs[0], unit, meridian), inputs[1] * unit);
  };
}

}  // namespace warpsmith::projections
