#include "projections/fit/problem.h"

#include <algorithm>
#include <cmath>

#include "projections/step/projection.h"

namespace warpsmith::projections {
namespace {

/// Of the area's size, on each side: data spills over the edges of an area of use.
constexpr double padding = 0.03;

/// The stages that undo these. Empty if one of them has no inverse.
std::optional<std::vector<Stage>> undoing(std::span<const Stage> stages) {
  std::vector<Stage> backwards;
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    if (stage->direction == Direction::forward && !stage->step->has_inverse()) return std::nullopt;
    backwards.push_back(stage->inverted());
  }
  return backwards;
}

/// Whether the map is its own mirror image in its central meridian, at this latitude.
bool has_mirror(const Stage& projection, const Real& phi) {
  const std::array forward = {projection.direction == Direction::forward ? projection
                                                                         : projection.inverted()};
  const Real& meridian = projection.step->projection()->frame.lon_0;
  const Complex east = image_under(forward, {meridian + 0.01, phi}),
                west = image_under(forward, {meridian - 0.01, phi});
  return static_cast<bool>(abs(east.im - west.im) < 1e-12 * abs(east.re - west.re));
}

}  // namespace

double Gauge::distance(const Complex& a, const Complex& b) const {
  const auto [across, along] = swapped_if(swapped, a - b);
  const double parallel = ellipsoid ? std::cos((swapped_if(swapped, a).im * radians()).value()) : 1;
  return std::hypot(across.value() * parallel, along.value()) * metres.value();
}

std::optional<Gauge> output_gauge(const std::vector<Stage>& stages) {
  Real unit = 1;
  bool swapped = false;
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    const bool forward = stage->direction == Direction::forward;
    const Ellipsoid* figure = stage->step->figure();
    const ProjectionStep* step = stage->step->projection();
    if (figure && (!forward || (step && step->frame.angular)))
      return Gauge{unit * figure->a, *figure, swapped};
    if (step) return Gauge{unit * step->frame.to_meter, {}, swapped};
    if (!stage->only_rearranges()) break;
    if (stage->kind() != Step::Kind::rearrangement) continue;
    Point probe = {1, 0, 0, 0, false};
    stage->apply(probe);
    // An exchange of x with z or t leaves nothing to measure.
    if (probe.x == 0 && probe.y == 0) break;
    swapped ^= static_cast<bool>(probe.x == 0);
    unit /= abs(probe.x + probe.y);
  }
  return std::nullopt;
}

std::optional<Gauge> input_gauge(const std::vector<Stage>& stages) {
  std::vector<Stage> backwards(stages.rbegin(), stages.rend());
  for (Stage& stage : backwards) stage = stage.inverted();
  return output_gauge(backwards);
}

Complex image_under(std::span<const Stage> stages, const Complex& place, const Real& height) {
  Point point{place.re, place.im, height, infinity, false};
  for (const Stage& stage : stages) stage.apply(point);
  return point.failed ? Complex{not_a_number, not_a_number} : Complex{point.x, point.y};
}

std::optional<double> magnification(const std::vector<Stage>& stages, int position, const Bounds& area) {
  // A grid moves a point too little to count.
  std::vector<Stage> smooth(stages.begin() + position, stages.end());
  std::erase_if(smooth, [](const Stage& stage) { return stage.kind() == Step::Kind::grid; });
  const std::optional<Gauge> after = output_gauge(smooth);
  if (!after) return std::nullopt;
  const Ellipsoid& figure = *smooth.front().step->figure();
  const Gauge before{figure.a, figure};
  const bool unprojects = smooth.front().direction == Direction::inverse;
  if (unprojects && after->ellipsoid && std::ranges::count(smooth, Step::Kind::projection, &Stage::kind) == 1)
    return 1;

  const std::span<const Stage> there = std::span(smooth).first(unprojects),
                               rest = std::span(smooth).subspan(unprojects);
  double most = 1;
  for (int i = 0; i < 9; ++i) {
    const int column = i % 3 - 1, row = i / 3 - 1;
    const double reach = unprojects ? 1 + 2 * padding : 1;
    const Complex place = image_under(there, Box(area).at(reach * column, reach * row)),
                  image = image_under(rest, place);
    for (const Complex& moved : {place + Complex{1e-12, 0}, place + Complex{0, 1e-12}})
      most = std::max(most, after->distance(image, image_under(rest, moved)) / before.distance(place, moved));
  }
  return most;
}

Box::Box(const Bounds& bounds, bool swap)
    : centre{(bounds.xmin + bounds.xmax) / 2, (bounds.ymin + bounds.ymax) / 2},
      half{(bounds.xmax - bounds.xmin) / 2, (bounds.ymax - bounds.ymin) / 2} {
  if (!swap) return;
  std::swap(centre[0], centre[1]);
  std::swap(half[0], half[1]);
}

Bounds Box::bounds(bool swap) const {
  const int x = swap, y = !swap;
  return {centre[x] - half[x], centre[y] - half[y], centre[x] + half[x], centre[y] + half[y]};
}

Complex Box::at(Quad s, Quad t) const {
  return {Real::uniform(centre[0] + half[0] * s), Real::uniform(centre[1] + half[1] * t)};
}

double Box::unit() const { return std::ldexp(2.0, std::ilogb(std::max(half[0], half[1]))); }

FitProblem::FitProblem(std::vector<Stage> stages_to_fit, const Gauge& input_end, const Gauge& output_end,
                       const Bounds& area, double tolerance)
    : stages(std::move(stages_to_fit)), input(input_end), output(output_end) {
  blank.tolerance = tolerance;
  blank.ends = {.swap_input = input.swapped, .swap_output = output.swapped};
  Box box(area, input.swapped);
  if (box.half[0] < 0 && input.ellipsoid) {
    const double turn = blank.ends.input_turn = input.turn();
    box.centre[0] -= std::copysign(turn / 2, box.centre[0]);
    box.half[0] += turn / 2;
  }
  for (double& half : box.half) half *= 1 + 2 * padding;
  blank.domain = box.bounds(input.swapped);
  if (!has_extent()) return;
  centre_on_mirror(box);
  blank.domain = box.bounds(input.swapped);
  survey_output();
}

/// Widens the box until the central meridian runs down its middle, which halves a symmetric map's terms.
void FitProblem::centre_on_mirror(Box& box) const {
  if (std::ranges::count(stages, Step::Kind::projection, &Stage::kind) != 1) return;
  const auto projection = std::ranges::find(stages, Step::Kind::projection, &Stage::kind);
  // The stages from the input to the longitude and latitude of the projection.
  const std::span there(stages.begin(), projection + (projection->direction == Direction::inverse));
  const std::optional<std::vector<Stage>> back = undoing(there);
  const Real phi = image_under(there, swapped_if(input.swapped, box.at(0, 0))).im;
  if (!back || !has_mirror(*projection, phi)) return;

  const Complex on_meridian = image_under(*back, {projection->step->projection()->frame.lon_0, phi});
  double centre = swapped_if(input.swapped, on_meridian).re.value();
  if (input.ellipsoid) centre -= input.turn() * std::rint((centre - box.centre[0]) / input.turn());
  // A small box can be widened a lot before it needs another term.
  const double affordable = std::clamp(5e5 / input.metres.value(), 0.3 * box.half[0], 1.5 * box.half[0]);
  if (const double widening = std::abs(centre - box.centre[0]); widening <= affordable) {
    box.centre[0] = centre;
    box.half[0] += widening;
  }
}

/// Settles the output's origin and its wrapping, from the images of the corners and the middles of the edges.
void FitProblem::survey_output() {
  const Box box(blank);
  const Complex middle = upright_image(stages, box.at(0, 0));
  middle_longitude_ = middle.re;
  const std::array<double, 2> centre = {middle.re.value(), middle.im.value()};
  for (int axis = 0; axis < 2; ++axis) {
    const double rounding = std::ldexp(output.metres.value(), std::ilogb(std::abs(centre[axis]) + 1) - 53);
    if (rounding > 0.7 * truncation_metres()) blank.ends.origin[axis] = centre[axis];
  }
  if (!output.ellipsoid) return;

  double west = centre[0], east = centre[0], south = centre[1], north = centre[1];
  for (int i = 0; i < 9; ++i) {
    const int column = i % 3 - 1, row = i / 3 - 1;
    const Complex image = i == 4 ? middle : upright_image(stages, box.at(column, row));
    const double longitude = unwrapped(image.re).value();
    blank.ends.wraps_output |= std::abs(longitude - image.re.value()) > output.turn() / 2;
    west = std::min(west, longitude);
    east = std::max(east, longitude);
    south = std::min(south, image.im.value());
    north = std::max(north, image.im.value());
  }
  widest_parallel_ = std::cos(std::clamp(0.0, south, north) * output.radians().value());
  const double antimeridian = std::copysign(output.turn() / 2, centre[0]), spare = (east - west) / 4;
  if (west - spare < antimeridian && antimeridian < east + spare) blank.ends.output_turn = output.turn();
}

Complex FitProblem::upright_image(const std::vector<Stage>& through, const Complex& place,
                                  const Real& height) const {
  return swapped_if(output.swapped, image_under(through, swapped_if(input.swapped, place), height));
}

Real FitProblem::unwrapped(const Real& longitude) const {
  if (!output.ellipsoid) return longitude;
  const Real turn = two_pi / output.radians();
  return longitude - turn * rint((longitude - middle_longitude_) / turn);
}

void FitProblem::subtract(std::vector<Stage> others) {
  subtracted = std::move(others);
  blank.is_difference = true;
  blank.ends.origin = {};
}

Complex FitProblem::target(const Complex& offset, const Real& height) const {
  const Box box(blank);
  const Complex place = box.at(0, 0) + Complex{offset.re * box.unit(), offset.im * box.unit()};
  const Complex image = upright_image(stages, place, height);
  if (blank.is_difference) return image - upright_image(subtracted, place, height);
  return {unwrapped(image.re) - blank.ends.origin[0], image.im - blank.ends.origin[1]};
}

std::optional<Complex> FitProblem::preimage(const Complex& image) const {
  const std::optional<std::vector<Stage>> back = undoing(stages);
  if (!back) return std::nullopt;
  return swapped_if(input.swapped, image_under(*back, swapped_if(output.swapped, image)));
}

bool FitProblem::has_extent() const {
  return std::ranges::all_of(Box(blank).half, [](double half) { return half > 0 && std::isfinite(half); });
}

const Stage* FitProblem::lone_stage() const {
  const auto works = [](const Stage& stage) { return !stage.only_rearranges(); };
  return std::ranges::count_if(stages, works) == 1 ? &*std::ranges::find_if(stages, works) : nullptr;
}

std::array<double, 2> FitProblem::truncation() const {
  const double units = truncation_metres() / output.metres.value();
  return {units / widest_parallel_, units};
}

}  // namespace warpsmith::projections
