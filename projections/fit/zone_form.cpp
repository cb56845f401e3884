// Transverse Mercator over a narrow zone of any length. The map is symmetric about its meridian and the
// equator, so with s and c the sine and cosine of the latitude it is
//
//   x = λc·P(λ², s²)    y = φ + sc·Q(λ², s²)
//
// for P and Q that are analytic up to the poles and hardly depend on s. The inverse has the same form, with
// the northing in the place of φ and x/c in the place of λ.
#include <algorithm>
#include <cmath>

#include "projections/families/tmerc.h"
#include "projections/fit/forms.h"

namespace warpsmith::projections {
namespace {

/// P − 1 and Q, given λ, s and c.
using Offsets = std::function<Complex(HotPath&, const Real& lam, const SinCos& phi)>;

Mask run(const std::vector<Stage>& stages, Point& point, const Offsets& offsets) {
  HotPath path(point);
  for (const Stage& stage : stages) {
    if (stage.only_rearranges()) {
      path.apply(stage);
      continue;
    }
    const auto& step = *stage.step->projection();
    const auto& map = *stage.formulas<TransverseMercator>();
    if (stage.direction == Direction::forward) {
      project(step.frame, path, [&](const Angle& lam, const Angle& phi) -> Projected {
        const SinCos latitude = phi.sincos();
        const auto [stretch, shift] = offsets(path, lam.radians(), latitude);
        const Real arc = lam.radians() * latitude.cos;
        return {{fma(arc, stretch, arc), map.scale},
                {fma(latitude.sin * latitude.cos, shift, phi.radians() - map.xi_0), map.scale}};
      });
    } else {
      unproject(step.frame, path, [&](const Scaled& x, const Scaled& y) -> Located {
        const Real xi = fma(y.value, y.scale / map.scale, map.xi_0);
        path.require(abs(xi) < half_pi - 1e-6);
        const SinCos foot = fast::sincos(xi);
        const Real arc = x.times(1 / map.scale) / foot.cos;
        const auto [stretch, shift] = offsets(path, arc, foot);
        return {fma(arc, stretch, arc), fma(foot.sin * foot.cos, shift, xi)};
      });
    }
  }
  const Mask valid = path.finish();
  point = path.point;
  return valid;
}

/// The curves of a patch, which have intervals and no coefficients.
enum { squared_longitude, squared_sine };

/// The intervals of λ² and s² over the box. They are rounded outwards, so that like zones get the same.
std::vector<Curve> intervals(const FitProblem& problem) {
  const Box box(problem.blank);
  double widest = 0, lowest = 1, highest = -1;
  for (const int side : {-1, 1}) {
    // The box of an inverse has corners far outside the zone, so each side counts where its |λ| is least.
    double least = INFINITY;
    for (const int along : {-1, 0, 1}) {
      const auto [x, y] = swapped_if(problem.input.swapped, box.at(side, along));
      Point point{x, y, 0, infinity, false};
      run(problem.stages, point, [&](HotPath&, const Real& lam, const SinCos& phi) {
        least = std::min(least, abs(lam).value());
        const double sine = (phi.cos > 0 ? phi.sin : copysign(1, phi.sin)).value();
        lowest = std::min(lowest, sine);
        highest = std::max(highest, sine);
        return Complex{};
      });
    }
    widest = std::max(widest, least);
  }
  const double reach = std::ceil(widest * 1024) / 1024, nearest = std::clamp(0.0, lowest, highest),
               farthest = std::max(-lowest, highest);
  const double low = std::floor(nearest * nearest * 16) / 16, high = std::ceil(farthest * farthest * 16) / 16;
  return {{reach * reach / 2, reach * reach / 2}, {(low + high) / 2, (high - low) / 2}};
}

/// P − 1 and Q as functions of the offsets from the middles of the intervals. They depend on nothing of the
/// map but its ellipsoid. The tolerance is in radii.
std::vector<Surface> zone_surfaces(const TransverseMercator& map, Direction direction,
                                   const std::vector<Curve>& intervals, double tolerance, int most_terms) {
  const Curve &across = intervals[squared_longitude], &along = intervals[squared_sine];
  const auto offsets = [&](const Real& u, const Real& v) {
    const Real lam = sqrt(max(across.centre + u, 1e-20));
    const Real phi = asin(sqrt(clamp(along.centre + v, 1e-20, 1 - Real(1e-20))));
    const auto [s, c] = sincos(phi);
    if (direction == Direction::forward) {
      const Planar image = map.forward(lam, phi);
      return Complex{image.x / (map.scale * lam * c) - 1, (image.y / map.scale + map.xi_0 - phi) / (s * c)};
    }
    const Geodetic place = map.inverse(lam * c * map.scale, (phi - map.xi_0) * map.scale);
    return Complex{place.lam / lam - 1, (place.phi - phi) / (s * c)};
  };
  // P is multiplied by λ at most, and Q by a half.
  return fit_surfaces(offsets, {across.half_width, along.half_width},
                      {tolerance / std::sqrt(2 * across.centre), 2 * tolerance}, most_terms);
}

/// The box of the patch keeps s² in its interval.
Complex evaluate(const FitPatch& patch, HotPath& path, const Real& lam, const SinCos& phi) {
  const Real middle = Real::uniform(patch.curves[squared_longitude].centre), across = fma(lam, lam, -middle);
  path.require(across <= middle);
  const Real along = fma(phi.sin, phi.sin, Real::uniform(-patch.curves[squared_sine].centre));
  return apply_surfaces(patch.surfaces, {across, along});
}

}  // namespace

std::optional<FitPatch> fit_zone(const FitProblem& problem, int most_instructions) {
  const Stage* stage = problem.lone_stage();
  const auto* map = stage ? stage->formulas<TransverseMercator>() : nullptr;
  if (!map || stage->fast_path_guard().empty()) return std::nullopt;
  FitPatch patch = problem.blank;
  patch.form = FitPatch::Form::zone;
  patch.curves = intervals(problem);
  const double reach = std::sqrt(2 * patch.curves[squared_longitude].centre);
  if (!(reach > 0 && reach < 0.2 && patch.curves[squared_sine].half_width > 0)) return std::nullopt;
  const double tolerance = problem.truncation_metres() / stage->step->projection()->frame.a.value();
  patch.surfaces = zone_surfaces(*map, stage->direction, patch.curves, tolerance, most_instructions);
  if (patch.surfaces.empty()) return std::nullopt;
  return patch;
}

Mask apply_zone(const FitPatch& patch, const std::vector<Stage>& stages, Point& point) {
  return run(stages, point, std::bind_front(evaluate, std::cref(patch)));
}

}  // namespace warpsmith::projections
