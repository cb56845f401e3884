// Transverse Mercator over a narrow zone of any length. The map is symmetric about its meridian and the
// equator, so with s and c the sine and cosine of the latitude it is
//
//   x = λc·P(λ², s²)    y = φ + sc·Q(λ², s²)
//
// for P and Q that are analytic up to the poles and hardly depend on s. The inverse has the same form, with
// the northing in the place of φ and x/c in the place of λ.
#include <algorithm>
#include <cmath>

#include "base/recent.h"
#include "projections/families/tmerc.h"
#include "projections/fit/forms.h"
#include "projections/math/economy.h"

namespace warpsmith::projections {
namespace {

/// P − 1 and Q, given λ, s and c. Clears `valid` where they do not hold.
using Offsets = std::function<Complex(Mask& valid, const Real& lam, const SinCos& phi)>;

/// The leeway is over λ and φ, or the easting and the northing in radii. Those are the same for all the zones
/// of a system, and so is the work of choosing their arithmetic. A point that is known to be `clear` of the
/// poles and the antimeridian is neither tested for them nor wrapped.
Mask run(const std::vector<Stage>& stages, Point& point, const Offsets& offsets, const Leeway& leeway = {},
         bool clear = false) {
  HotPath path(point);
  for (const Stage& stage : stages) {
    if (stage.only_rearranges()) {
      path.apply(stage);
      continue;
    }
    Frame frame = stage.step->projection()->frame;
    frame.over |= clear;
    const auto& map = *stage.formulas<TransverseMercator>();
    const bool forward = stage.direction == Direction::forward;
    const auto across_zone = [&](Real across, Real along) {
      path.require(economized(across, along, leeway, [&] {
        Mask valid = true;
        const SinCos latitude = fast::sincos(along);
        const Real arc = forward ? across * latitude.cos : across / latitude.cos;
        const auto [stretch, shift] = offsets(valid, forward ? across : arc, latitude);
        across = fma(arc, stretch, arc);
        along = fma(latitude.sin * latitude.cos, shift, forward ? along - map.xi_0 : along);
        // Going forward, the box of the patch bounds the longitude.
        return forward | valid;
      }));
      return Complex{across, along};
    };
    if (forward) {
      project(frame, path, [&](const Angle& lam, const Angle& phi) -> Projected {
        const auto [x, y] = clear ? across_zone(path.point.x - frame.lon_0, path.point.y)
                                  : across_zone(lam.radians(), phi.radians());
        return {{x, map.scale}, {y, map.scale}};
      });
    } else {
      unproject(frame, path, [&](const Scaled& x, const Scaled& y) -> Located {
        const Real xi = fma(y.value, y.scale / map.scale, map.xi_0);
        if (!clear) path.require(abs(xi) < half_pi - 1e-6);
        const auto [lam, phi] = across_zone(x.times(1 / map.scale), xi);
        return {lam, phi};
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
      run(problem.stages, point, [&](Mask&, const Real& lam, const SinCos& phi) {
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
/// map but its ellipsoid, so the process remembers them for other zones. The tolerance is in radii.
std::vector<Surface> zone_surfaces(TransverseMercator map, Direction direction,
                                   const std::vector<Curve>& intervals, double tolerance, int most_terms) {
  const Curve &across = intervals[squared_longitude], &along = intervals[squared_sine];
  const std::array<Quad, 7> question = {
      map.ellipsoid.n.quad(), across.centre, along.centre,
      along.half_width,       tolerance,     Quad(direction == Direction::forward),
      Quad(most_terms)};
  const std::string key(reinterpret_cast<const char*>(question.data()), sizeof question);
  static auto& known = *new Recent<const std::vector<Surface>>(256);
  if (const auto surfaces = known.recall(key)) return *surfaces;

  map.scale = 1;
  map.xi_0 = 0;
  const auto offsets = [&](const Real& u, const Real& v) {
    const Real lam = sqrt(max(across.centre + u, 1e-20));
    const Real phi = asin(sqrt(clamp(along.centre + v, 1e-20, 1 - Real(1e-20))));
    const auto [s, c] = sincos(phi);
    if (direction == Direction::forward) {
      const Planar image = map.forward(lam, phi);
      return Complex{image.x / (lam * c) - 1, (image.y - phi) / (s * c)};
    }
    const Geodetic place = map.inverse(lam * c, phi);
    return Complex{place.lam / lam - 1, (place.phi - phi) / (s * c)};
  };
  // P is multiplied by λ at most, and Q by a half.
  return *known.remember(key, std::make_shared<std::vector<Surface>>(fit_surfaces(
                                  offsets, {across.half_width, along.half_width},
                                  {tolerance / std::sqrt(2 * across.centre), 2 * tolerance}, most_terms)));
}

/// Whether all that the patch serves is clear of the poles and the antimeridian.
bool is_clear(const FitPatch& patch, const std::vector<Stage>& stages, double reach) {
  const auto stage = std::ranges::find_if_not(stages, &Stage::only_rearranges);
  const Frame& frame = stage->step->projection()->frame;
  const auto& map = *stage->formulas<TransverseMercator>();
  Mask clear = patch.ends.input_turn == 0;
  for (const int side : {-1, 1}) {
    auto [x, y] = image_under(std::span(stages.begin(), stage), Box(patch.domain).at(side, side));
    if (stage->direction == Direction::forward) {
      clear &= abs(x - frame.lon_0) < 1;
    } else {
      clear &= abs(frame.lon_0) + 1.05 * reach < pi;
      y = (y * frame.to_meter - frame.y_0) / (frame.a * map.scale) + map.xi_0;
    }
    clear &= abs(y) < half_pi - 1e-5;
  }
  return static_cast<bool>(clear);
}

/// The box of the patch keeps s² in its interval.
Complex evaluate(const FitPatch& patch, Mask& valid, const Real& lam, const SinCos& phi) {
  const Real middle = Real::uniform(patch.curves[squared_longitude].centre), across = fma(lam, lam, -middle);
  valid &= across <= middle;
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

Mask apply_zone(const FitPatch& patch, const std::vector<Stage>& stages, double budget, Point& point) {
  const Stage& stage = *std::ranges::find_if_not(stages, &Stage::only_rearranges);
  const double reach = std::sqrt(2 * patch.curves[squared_longitude].centre);
  const Curve& sine = patch.curves[squared_sine];
  // The other hemisphere is the mirror image of this one.
  const Bounds box = {-reach, std::asin(std::sqrt(sine.centre - sine.half_width)), reach,
                      std::asin(std::sqrt(sine.centre + sine.half_width))};
  const Real scale = stage.direction == Direction::forward ? stage.formulas<TransverseMercator>()->scale : 1;
  return run(stages, point, std::bind_front(evaluate, std::cref(patch)),
             plane_leeway(box, (scale * stage.step->projection()->frame.a).value(), budget),
             is_clear(patch, stages, reach));
}

}  // namespace warpsmith::projections
