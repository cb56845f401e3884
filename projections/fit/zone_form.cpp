// Transverse Mercator over a narrow zone of any length. The map is symmetric about its meridian and the
// equator, so with s and c the sine and cosine of the latitude it is
//
//   x = λc·P(λ², s²)    y = φ + sc·Q(λ², s²)
//
// for P and Q that are analytic up to the poles and hardly depend on s. The inverse has the same form, with
// the northing in the place of φ and x/c in the place of λ.
#include <algorithm>

#include "projections/families/tmerc.h"
#include "projections/fit/forms.h"

namespace warpsmith::projections {
namespace {

/// The stage, if it is the only one that does more than rearrange.
const Stage* lone_transverse_mercator(const std::vector<Stage>& stages) {
  const auto works = [](const Stage& stage) { return !stage.only_rearranges(); };
  if (std::ranges::count_if(stages, works) != 1) return nullptr;
  const Stage& stage = *std::ranges::find_if(stages, works);
  return stage.formulas<TransverseMercator>() && !stage.fast_path_guard().empty() ? &stage : nullptr;
}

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

/// The greatest |λ| on the box's edges, at the latitude where that is least: an inverse's box has corners far
/// outside the zone.
double zone_reach(const FitProblem& problem) {
  const Box box(problem.domain);
  double widest = 0;
  for (const int axis : {0, 1}) {
    for (const int side : {-1, 1}) {
      double least = infinity.value();
      for (const double along : {-1.0, 0.0, 1.0}) {
        Point point{box.at(0, axis == 0 ? side : along), box.at(1, axis == 1 ? side : along), 0, infinity,
                    false};
        run(problem.stages, point, [&](HotPath&, const Real& lam, const SinCos&) {
          least = std::min(least, abs(lam).value());
          return Complex{};
        });
      }
      widest = std::max(widest, least);
    }
  }
  return widest;
}

/// The first curve holds the interval of λ², and no coefficients.
Complex evaluate(const FitPatch& patch, HotPath& path, const Real& lam, const SinCos& phi) {
  const Real middle = Real::uniform(patch.curves[0].centre), across = fma(lam, lam, -middle);
  path.require(across <= middle);
  return apply_surface(std::span(patch.curves).subspan(1), {across, fma(phi.sin, phi.sin, -0.5)});
}

}  // namespace

std::optional<FitPatch> fit_zone(const FitProblem& problem, int most_instructions) {
  const Stage* stage = lone_transverse_mercator(problem.stages);
  if (!stage) return std::nullopt;
  const auto& step = *stage->step->projection();
  const auto& map = *stage->formulas<TransverseMercator>();
  const double reach = zone_reach(problem);
  if (!(reach > 1e-4 && reach < 0.2)) return std::nullopt;

  // P is weighted by the most that multiplies it, and Q by its half, so that one tolerance serves both.
  const auto weighted = [&](const Real& lam2, const Real& sin2) {
    const Real lam = sqrt(max(lam2, 1e-20)), phi = asin(sqrt(clamp(sin2, 1e-20, 1 - Real(1e-20))));
    const auto [s, c] = sincos(phi);
    if (stage->direction == Direction::forward) {
      const Planar image = map.forward(lam, phi);
      return Complex{(image.x / (map.scale * lam * c) - 1) * reach,
                     (image.y / map.scale + map.xi_0 - phi) / (2 * s * c)};
    }
    const Geodetic place = map.inverse(lam * c * map.scale, (phi - map.xi_0) * map.scale);
    return Complex{(place.lam / lam - 1) * reach, (place.phi - phi) / (2 * s * c)};
  };
  const FitProblem squares{.domain = {0, 0, reach * reach, 1}, .output = {2 * step.frame.a}};
  std::optional<std::vector<Curve>> rows = fit_surface(squares, weighted, most_instructions);
  if (!rows) return std::nullopt;
  double factor = 1 / reach;
  for (Curve& row : *rows) {
    for (double& coefficient : row.coefficients) coefficient *= factor;
    if (row.coefficients.empty()) factor = 2;
  }
  rows->insert(rows->begin(), {.centre = reach * reach / 2});
  return FitPatch{.form = FitPatch::Form::zone, .domain = problem.domain, .curves = *rows};
}

Mask apply_zone(const FitPatch& patch, const std::vector<Stage>& stages, Point& point) {
  return run(stages, point, std::bind_front(evaluate, std::cref(patch)));
}

}  // namespace warpsmith::projections
