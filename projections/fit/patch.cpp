// A patch as portable code: the test of its domain, and the way into and out of its form.
#include <algorithm>
#include <cmath>
#include <utility>

#include "emit/trace/tracer.h"
#include "projections/fit/forms.h"
#include "projections/math/economy.h"
#include "projections/select/area.h"

namespace warpsmith::projections {
namespace {

/// From the middle of the patch's box, in the box's unit.
Complex offset_of(const FitPatch& patch, const Point& point) {
  const Box box(patch);
  const Complex place = swapped_if(patch.ends.swap_input, {point.x, point.y});
  const Real scale = Real::uniform(1 / box.unit());
  Real west = -box.centre[0] * scale;
  if (patch.ends.input_turn != 0) {
    const double turn = std::copysign(patch.ends.input_turn, box.centre[0]);
    const Real opposite = Real::uniform(box.centre[0] - turn / 2);
    west = select(turn > 0 ? place.re < opposite : place.re > opposite, west + turn * scale, west);
  }
  return {fma(place.re, scale, west), fma(place.im, scale, -box.centre[1] * scale)};
}

/// From what the polynomials give to the coordinates of the stages' output.
Complex finished(const FitPatch& patch, Complex image, Mask& valid) {
  const PatchEnds& ends = patch.ends;
  const auto add_origin = [&](const Real& value, int axis) {
    return ends.origin[axis] == 0 ? value : value + Real::uniform(ends.origin[axis]);
  };
  image = {add_origin(image.re, 0), add_origin(image.im, 1)};
  if (ends.output_turn != 0) {
    const Real turn = Real::uniform(ends.output_turn);
    if (ends.wraps_output)
      image.re = select(abs(image.re) > turn / 2, image.re - copysign(turn, image.re), image.re);
    // On which side of the antimeridian a point lies that is near it is for the exact formulas to decide.
    valid &= abs(image.re) < turn * (0.5 - 1e-8 - 1e-5 * patch.tolerance);
  }
  return swapped_if(ends.swap_output, image);
}

}  // namespace

const char* FitPatch::form_name() const {
  return std::array{"pipeline", "conformal", "core", "zone", "polar"}[static_cast<int>(form)];
}

int FitPatch::terms() const {
  std::size_t count = 0;
  for (const Curve& curve : curves) count += curve.coefficients.size();
  for (const Surface& surface : surfaces) {
    for (const std::vector<double>& row : surface) count += row.size();
  }
  return static_cast<int>(count);
}

Mask apply_patch(const FitPatch& patch, const std::vector<Stage>& stages, const Mask& eligible, double budget,
                 Point& point) {
  using enum FitPatch::Form;
  const Complex offset = offset_of(patch, point);
  const auto [across, along] = Box(patch).reach();
  Real height = patch.reads_height ? point.z : 0;
  const Mask inside = eligible & (abs(offset.re) <= Real::uniform(across)) &
                      (abs(offset.im) <= Real::uniform(along)) & (abs(height) <= greatest_fitted_height);
  Mask done = inside;
  Point copy{std::exchange(point.x, unspecified()), std::exchange(point.y, unspecified()), 0, infinity,
             false};
  when(inside, {point.x, point.y, done}, [&] {
    Mask valid = true;
    Complex image;
    const double metres = budget > 0 ? output_gauge(stages).value().metres.value() : 0;
    if (patch.form == zone || patch.form == polar) {
      valid = (patch.form == zone ? apply_zone : apply_polar)(patch, stages, budget, copy);
      image = {copy.x, copy.y};
    } else if (patch.form == core) {
      valid = economized(copy.x, copy.y, plane_leeway(patch.domain, metres, budget),
                         [&] { return apply_core(patch, stages, copy); });
      image = {copy.x, copy.y};
    } else {
      image = offset;
      Leeway leeway = plane_leeway({-across, -along, across, along}, metres, budget);
      if (patch.reads_height) leeway.boxes.front()[2] = {-greatest_fitted_height, greatest_fitted_height};
      valid = emit::economized({image.re, image.im, height}, leeway, [&] {
        Mask served = true;
        image = patch.form == pipeline ? apply_pipeline(patch, image, height, served)
                                       : apply_conformal(patch, image);
        return served;
      });
      image = finished(patch, image, valid);
    }
    point.x = image.re;
    point.y = image.im;
    done &= valid;
  });
  return done;
}

Mask apply_candidate_patches(const Fit& fit, const Plan& plan, Direction direction, Point& point) {
  const Point given = point;
  const auto apply = [&](const FitPatch& patch, const Mask& eligible, Point& each) {
    return apply_patch(patch, plan.candidates[patch.candidate].pipeline.stages_for(direction), eligible,
                       spare_metres(patch.tolerance, patch.error), each);
  };
  const FitPatch& first = fit.patches.front();
  if (first.always_chosen) return apply(first, true, point);

  const auto is_chosen = [&](const FitPatch& patch, const Choice& choice) {
    Mask chosen = false;
    for (std::size_t position = 0; position < choice.candidates.size(); ++position) {
      if (are_twins(plan.candidates[choice.candidates[position]], plan.candidates[patch.candidate]))
        chosen |= choice.index == position;
    }
    return chosen;
  };
  std::span<const FitPatch> others = std::span(fit.patches).subspan(1);
  while (!others.empty() && others.back().stage) others = others.first(others.size() - 1);

  if (!others.empty() && others.front().is_difference) {
    const Choice choice = plan.chooser->first_choice(direction, given);
    const Mask inside = apply(first, true, point);
    Mask served = is_chosen(first, choice);
    for (const FitPatch& patch : others) {
      const Frequency frequency = patch.seldom_chosen ? Frequency::fallback : Frequency::usual;
      region(frequency, inside & is_chosen(patch, choice), {point.x, point.y, served}, [&] {
        Point difference = given;
        served = apply(patch, true, difference);
        point.x += difference.x;
        point.y += difference.y;
      });
    }
    return inside & served;
  }

  // Telling one candidate from the rest takes fewer comparisons than finding a point's own.
  const auto is_twin = std::bind_front(are_twins, std::cref(plan.candidates[first.candidate]));
  const Mask chosen = std::ranges::count_if(plan.candidates, is_twin) == 1
                          ? plan.chooser->is_first_choice(direction, first.candidate, given.x, given.y)
                          : is_chosen(first, plan.chooser->first_choice(direction, given));
  Mask served = apply(first, chosen, point);
  region(Frequency::fallback, others.empty() ? false : !chosen, {point.x, point.y, served}, [&] {
    const Choice choice = plan.chooser->first_choice(direction, given);
    for (const FitPatch& patch : others) {
      when(is_chosen(patch, choice), {point.x, point.y, served},
           [&] { served = apply(patch, true, point = given); });
    }
  });
  return served;
}

}  // namespace warpsmith::projections
