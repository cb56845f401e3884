// Between a transverse Mercator zone of any length and Mercator, by way of the polar stereographic plane. A
// point lies there at Z = exp(−ψ + iλ), where ψ is its isometric latitude towards the zone's pole and λ is
// counted from the zone's meridian. So Mercator is the logarithm of that plane.
//
// In the zone, let z = θ + iη be the distances from the pole along the meridian and across it, in radii. Both
// maps are conformal and regular at the pole, so Z is an analytic function of z. On the meridian it is the
// tangent of half the conformal colatitude, which is real and odd. Therefore
//
//   Z = z·A(z²)    z = Z·B(Z²)
//
// where A and B have real coefficients, and are found from the meridian alone. They hold on a rectangle about
// the meridian, which near the pole spans far more longitude than the zone does. So the corners of a tile in
// metres are served too.
//
// If the two maps have different figures, as with the sphere of Web Mercator, a point keeps its geodetic
// latitude. That stretches Z by a function of |Z|².
#include <algorithm>
#include <cmath>
#include <numbers>

#include "projections/families/merc.h"
#include "projections/families/tmerc.h"
#include "projections/fit/forms.h"
#include "projections/math/economy.h"
#include "projections/math/polynomials.h"

namespace warpsmith::projections {
namespace {

/// No patch of this form is shorter.
constexpr int least_instructions = 60;
constexpr int most_terms = 36;
/// Countries use a zone well beyond its area, so η is served over the whole range of UTM's eastings, ±500 km.
constexpr double least_reach = 0.078;
/// Points are served within π/8 of the zone's meridian.
constexpr double widest_longitude = std::numbers::pi / 8, widest_tangent = std::numbers::sqrt2 - 1;

/// The curves of a patch: A or B, the stretch, and the two sides of the rectangle, which have no
/// coefficients.
enum { ratio, stretch, along_meridian, across_meridian };

/// One of the two maps, in its own coordinates.
struct End {
  const Ellipsoid& ellipsoid;
  Real units;     ///< In a radian.
  Real easting;   ///< Of the zone's meridian.
  Real northing;  ///< Of the zone's pole, or of Mercator's equator.
};

/// Stages in which one of the maps is undone and the other applied, and the rest only rearrange.
class Chain {
 public:
  static bool matches(std::span<const Stage> stages) {
    if (std::ranges::count(stages, false, &Stage::only_rearranges) != 2) return false;
    const auto first = std::ranges::find_if_not(stages, &Stage::only_rearranges);
    const auto are_maps = [](const Stage& zone, const Stage& mercator) {
      return zone.formulas<TransverseMercator>() && mercator.formulas<Mercator>();
    };
    const auto suits = [](const Stage& stage, Direction direction) {
      return stage.direction == direction && !stage.fast_path_guard().empty() &&
             !stage.step->projection()->frame.over;
    };
    return (are_maps(first[0], first[1]) || are_maps(first[1], first[0])) &&
           suits(first[0], Direction::inverse) && suits(first[1], Direction::forward);
  }

  Chain(std::span<const Stage> stages, bool southern)
      : before(stages.begin(), std::ranges::find_if_not(stages, &Stage::only_rearranges)),
        after(stages.subspan(before.size() + 2)),
        from_zone(stages[before.size()].formulas<TransverseMercator>() != nullptr),
        zone_stage_(stages[before.size() + !from_zone]),
        mercator_stage_(stages[before.size() + from_zone]),
        hemisphere_(Real::uniform(southern ? -1 : 1)) {}

  const TransverseMercator& zone() const { return *zone_stage_.formulas<TransverseMercator>(); }
  /// The zone's meridian, counted from Mercator's.
  Real meridian() const {
    return remove_turns(zone_stage_.step->projection()->frame.lon_0 -
                        mercator_stage_.step->projection()->frame.lon_0);
  }
  End source() const { return end(from_zone); }
  End target() const { return end(!from_zone); }
  /// In a radian of the target.
  double metres() const {
    return (target().units * (from_zone ? mercator_stage_ : zone_stage_).step->projection()->frame.to_meter)
        .value();
  }

  /// From the source's coordinates to θ + iη, or to −ψ + iλ.
  Complex enter(const Complex& place) const {
    // Mercator magnifies an error near the pole, so the rounding of the origin is made good.
    const auto from = [](const Real& origin, const Real& coordinate, const Real& scale) {
      const Real rounded = Real::uniform(origin.value());
      return fma(coordinate - rounded, scale, (rounded - origin) * scale);
    };
    const End map = source();
    return {from(map.northing, place.im, -hemisphere_ / map.units),
            from(map.easting, place.re, 1 / map.units)};
  }

  /// From θ + iη, or from −2ψ + iλ, to the target's coordinates.
  Complex leave(const Complex& z) const {
    const End map = target();
    return {fma(z.im, map.units, map.easting),
            fma(z.re, -hemisphere_ * map.units / (from_zone ? 2 : 1), map.northing)};
  }

  std::span<const Stage> before, after;
  bool from_zone;

 private:
  End end(bool of_zone) const {
    const ProjectionStep& step = *(of_zone ? zone_stage_ : mercator_stage_).step->projection();
    const Frame& frame = step.frame;
    const Real units =
        (of_zone ? zone().scale : mercator_stage_.formulas<Mercator>()->k_0) * frame.a / frame.to_meter;
    return {step.ellipsoid, units, frame.x_0 / frame.to_meter + (of_zone ? 0 : meridian() * units),
            frame.y_0 / frame.to_meter + (of_zone ? (hemisphere_ * half_pi - zone().xi_0) * units : 0)};
  }

  const Stage &zone_stage_, &mercator_stage_;
  Real hemisphere_;
};

/// f(z)/z as a polynomial in z², for an odd f that is given on the real axis, over the rectangle about zero
/// that has this corner. A Chebyshev polynomial of degree k is at most ρᵏ on an ellipse whose foci are the
/// ends of its interval, where ρ is the sum of the semi-axes. An interval that goes a little past the
/// rectangle makes the ellipse through the corner much thinner.
std::optional<Curve> odd_series(const RealFunction& f, const Complex& corner, double tolerance) {
  const double length = (corner.re + 1.5 * corner.im).value();
  const Real semi_axis =
      (hypot(corner.re + length, corner.im) + hypot(corner.re - length, corner.im)) / (2 * length);
  const Quad growth = square(semi_axis + sqrt(square(semi_axis) - 1)).quad();

  Curve curve{length * length / 2, length * length / 2};
  Quads values = chebyshev_nodes(most_terms + 2);
  for (Quad& value : values) {
    const Real z = sqrt(Real::uniform(curve.centre * (1 + value)));
    value = (f(z) / z).quad();
  }
  Quads c = chebyshev_coefficients(values), sizes = c;
  Quad power = 1;
  for (Quad& size : sizes) size *= std::exchange(power, power * growth);
  const std::optional<int> count = terms_needed(sizes, tolerance);
  if (!count) return std::nullopt;
  c.resize(*count);
  for (const Quad each : to_powers(c, curve.half_width))
    curve.coefficients.push_back(static_cast<double>(each));
  return curve;
}

Complex apply_odd_series(const Curve& curve, const Complex& z) {
  const Complex squared = {fma(z.re, z.re, fma(-z.im, z.im, Real::uniform(-curve.centre))),
                           (z.re + z.re) * z.im};
  return z * real_polynomial(squared, as_uniforms(curve.coefficients));
}

/// By how much more than 1 the change of figure multiplies |Z|² on the way to Mercator, or |Z| on the way
/// from it.
Real stretch_excess(const Chain& chain, const Real& radius2) {
  const Real psi = -log(radius2) / 2, phi = ConformalLatitude(chain.source().ellipsoid).from_isometric(psi);
  return expm1((chain.from_zone ? 2 : 1) *
               (psi - ConformalLatitude(chain.target().ellipsoid).isometric(phi)));
}

Real stretched(const Curve& curve, const Real& value, const Real& radius2) {
  if (curve.coefficients.empty()) return value;
  return fma(value, polynomial(radius2 - Real::uniform(curve.centre), as_uniforms(curve.coefficients)),
             value);
}

/// From θ + iη to −2ψ + iλ. Returns where that has succeeded.
Mask zone_to_mercator(const FitPatch& patch, Complex& z) {
  const Complex plane = apply_odd_series(patch.curves[ratio], z);
  const Real radius2 = squared_length(plane);
  const Series arctangent = Series::excess([](const Real& t) { return atan(t); }, widest_tangent, 1e-16);
  z = {fast::log_ratio(stretched(patch.curves[stretch], radius2, radius2), 1),
       arctangent.odd(plane.im / plane.re)};
  return abs(plane.im) < fma(plane.re, widest_tangent, -HotPath::margin);
}

/// From −ψ + iλ to Z.
Complex mercator_to_plane(const Curve& stretch_curve, const Complex& w) {
  const Real radius = 1 + fast::expm1(w.re), length = stretched(stretch_curve, radius, square(radius));
  const SinCos lam = fast::sincos_quarter(w.im);
  return {length * lam.cos, length * lam.sin};
}

/// The greatest real part and the greatest size of the imaginary part that Chain::enter gives over the box.
Complex outer_corner(const Chain& chain, const Bounds& box) {
  const Complex a = chain.enter(image_under(chain.before, Box(box).at(-1, -1))),
                b = chain.enter(image_under(chain.before, Box(box).at(1, 1)));
  return {chain.from_zone ? max(abs(a.re), abs(b.re)) : max(a.re, b.re), max(abs(a.im), abs(b.im))};
}

/// So that like zones get the same numbers.
double rounded_up(const Real& x, int steps) { return std::ceil(x.value() * steps) / steps; }

}  // namespace

std::optional<FitPatch> fit_polar(const FitProblem& problem, int most_instructions) {
  if (most_instructions < least_instructions || !Chain::matches(problem.stages)) return std::nullopt;
  FitPatch patch = problem.blank;
  patch.form = FitPatch::Form::polar;
  const Chain northern(problem.stages, false);
  const Complex centre = image_under(northern.before, Box(patch.domain).at(0, 0));
  patch.mirrored = static_cast<bool>(northern.enter(centre).re > (northern.from_zone ? half_pi : 0));
  const Chain chain(problem.stages, patch.mirrored);
  const Complex middle = chain.enter(centre), outer = outer_corner(chain, patch.domain);
  // No series converges far into the other hemisphere, and fast::expm1 has a range too.
  if (!((outer.re < (chain.from_zone ? 2.2 : 0.5)) & (outer.im < widest_longitude) & (middle.re > -100)))
    return std::nullopt;

  // Each of the two series gets a part. A is about a half, and its relative error is what counts.
  const double tolerance = 0.4 * problem.truncation_metres() / chain.metres();
  const auto radius = [&](const Real& theta) {
    return tan(quarter_pi - chain.zone().from_rectifying(half_pi - theta) / 2);
  };
  const auto theta = [&](const Real& r) {
    return half_pi - chain.zone().to_rectifying(half_pi - 2 * atan(r));
  };
  const Real eta = max(outer.im, least_reach);
  // Of all points at one distance from the pole, that on the meridian has the greatest |Z|.
  const Real widest = chain.from_zone ? radius(hypot(outer.re, eta)) : exp(outer.re);
  std::optional<Curve> stretch_curve = Curve{};
  if (chain.source().ellipsoid.es != chain.target().ellipsoid.es) {
    stretch_curve = fit_curve(std::bind_front(stretch_excess, std::cref(chain)), 0,
                              rounded_up(square(widest), 32), tolerance, most_terms);
  }
  if (!stretch_curve) return std::nullopt;

  // Across the meridian, Z grows by about (1 + |Z|²) / 2 for each radian of η.
  const Real farthest = stretched(*stretch_curve, widest, square(widest));
  const Complex corner =
      chain.from_zone
          ? Complex{outer.re, eta}
          : Complex{farthest, max(farthest * sin(outer.im), least_reach * (1 + square(farthest)) / 2)};
  const double along = rounded_up(corner.re, 64), across = rounded_up(corner.im, 256);
  const std::optional<Curve> ratio_curve =
      odd_series(chain.from_zone ? RealFunction(radius) : theta, {along, across}, tolerance);
  if (!ratio_curve) return std::nullopt;
  patch.curves = {*ratio_curve, *stretch_curve, {0, along}, {0, across}};

  // The box widens to all that the rectangle holds, which towards the pole is much longitude.
  const Real narrowest = exp(2 * middle.re - outer.re);
  const Real reach =
      chain.from_zone ? eta : clamp(asin(min(across / narrowest, 1)), outer.im, widest_longitude);
  Box box(patch);
  const Complex beside =
      chain.enter(image_under(chain.before, swapped_if(patch.ends.swap_input, box.at(1, 0))));
  const double per_radian = box.half[0] / (beside.im - middle.im).value();
  box.centre[0] -= middle.im.value() * per_radian;
  box.half[0] = reach.value() * std::abs(per_radian);
  patch.domain = box.bounds(patch.ends.swap_input);
  return patch;
}

Mask apply_polar(const FitPatch& patch, const std::vector<Stage>& stages, double budget, Point& point) {
  const Chain chain(stages, patch.mirrored);
  const double along = patch.curves[along_meridian].half_width,
               across = patch.curves[across_meridian].half_width;
  const Bounds rectangle = {0, -across, along, across};
  for (const Stage& stage : chain.before) stage.apply(point);
  // The box of the patch bounds the real part throughout, and the imaginary part as it enters.
  Complex z = chain.enter({point.x, point.y});
  const auto step = [&](const Bounds& box, double metres, double part, const std::function<Mask()>& compute) {
    return economized(z.re, z.im, plane_leeway(box, metres, part * budget), compute);
  };
  Mask valid;
  if (chain.from_zone) {
    valid = step(rectangle, chain.metres(), 1, [&] { return zone_to_mercator(patch, z); });
    valid &= abs(z.im + chain.meridian()) < pi - HotPath::margin;
  } else {
    // B doubles an error of Z at most.
    valid = step({-4, -widest_longitude, std::log(along), widest_longitude}, 2 * chain.metres(), 0.5, [&] {
      z = mercator_to_plane(patch.curves[stretch], z);
      return Mask(true);
    });
    valid &= abs(z.im) <= Real::uniform(across);
    valid &= step(rectangle, chain.metres(), 0.5, [&] {
      z = apply_odd_series(patch.curves[ratio], z);
      return Mask(true);
    });
  }
  const auto [x, y] = chain.leave(z);
  point.x = x;
  point.y = y;
  for (const Stage& stage : chain.after) stage.apply(point);
  return valid;
}

}  // namespace warpsmith::projections
