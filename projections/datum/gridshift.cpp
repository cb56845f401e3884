// A horizontal grid gives the shift at the point that it moves, so its inverse is a fixed-point iteration.
// The limits of that iteration, and what it does at a grid's edge, are PROJ's.
#include "projections/datum/gridshift.h"

#include <chrono>

#include "projections/step/longitude.h"

namespace warpsmith::projections {
namespace {

using Use = GridUse::Kind;
using Shift = GridSet::Shift;

/// How the channels of a set become changes of coordinates.
struct Scales {
  Real horizontal = 1;
  std::optional<Real> vertical;
};

/// Finds the point that the grid moves to (x, y), starting from the shift at (x, y) itself. A guess that
/// leaves its patch goes on in another, and where there is none it stands. Returns where that did not
/// converge.
Mask refine_inverse(const GridSet& grids, Word patch, const Real& scale, const Real& x, const Real& y,
                    Shift& shift) {
  const double tolerance = grids.geographic() ? GridSet::last_step_in_radians : 1e-7;
  Variables variables(shift.begin(), shift.begin() + grids.channels());
  if (grids.has_subgrids()) variables.emplace_back(patch);
  return iterate(GridSet::most_rounds, variables, [&] {
    const Real guess_x = fma(-scale, shift[0], x), guess_y = fma(-scale, shift[1], y);
    Mask inside = grids.reaches(patch, guess_x, guess_y);
    if (grids.has_subgrids()) {
      when_rarely(!inside, {patch, inside}, [&] {
        const GridSet::Place other = grids.find(guess_x, guess_y);
        inside = other.found;
        patch = other.patch;
      });
    }
    const Shift next = grids.interpolate(patch, guess_x, guess_y);
    const Real moved = square(next[0] - shift[0]) + square(next[1] - shift[1]);
    for (int i = 0; i < grids.channels(); ++i) shift[i] = select(inside, next[i], shift[i]);
    return inside & (moved > square(tolerance / scale));
  });
}

/// Shifts the points that the set holds, and returns which they are.
Mask shift_within(const GridSet& grids, const Scales& scales, Direction direction, Point& point,
                  bool skip_gaps = false) {
  if (grids.empty()) return false;
  const GridSet::Place place = grids.find(point.x, point.y);
  const bool moves = grids.channels() >= 2, forward = direction == Direction::forward;
  when(place.found, {point.x, point.y, point.z, point.failed}, [&] {
    Shift shift = grids.interpolate(place.patch, point.x, point.y, skip_gaps);
    if (moves && !forward) {
      // NOAA's own software does not iterate on its biquadratic grids, and PROJ follows it.
      when(!grids.is_biquadratic(place.patch), {shift[0], shift[1], shift[2], point.failed}, [&] {
        point.failed |= refine_inverse(grids, place.patch, scales.horizontal, point.x, point.y, shift);
      });
    }
    const auto add = [&](Real& coordinate, const Real& scale, const Real& amount) {
      point.failed |= is_nan(amount);
      coordinate = fma(forward ? scale : -scale, amount, coordinate);
    };
    if (moves) {
      add(point.x, scales.horizontal, shift[0]);
      add(point.y, scales.horizontal, shift[1]);
    }
    if (grids.channels() != 2 && scales.vertical) add(point.z, *scales.vertical, shift[grids.channels() - 1]);
  });
  return place.found;
}

/// Grids are read at wrapped longitudes. This puts back the whole turns that `given` had, as +over asks. As
/// in PROJ, the inverse of a horizontal shift does not.
void restore_turns(const Real& given, Point& point) {
  point.x = fma(rint((given - point.x) * (1 / two_pi)), two_pi, point.x);
}

GridUse use_of(StepParameters& parameters) {
  if (parameters.step() == "hgridshift") return {Use::horizontal};
  if (parameters.step() == "svdgridshift") return {Use::low_rank};
  return {Use::vertical, 1000 / std::abs(parameters.number("multiplier", -1).value())};
}

Real read_final_time(StepParameters& parameters) {
  if (parameters.text("t_final", "") != "now") return parameters.number("t_final", 0);
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return Real::uniform(1970 + std::chrono::duration<double, std::chrono::years::period>(since_1970).count());
}

/// Pipelines often give every step an ellipsoid, which these have no use for.
void ignore_ellipsoid(StepParameters& parameters) { read_ellipsoid(parameters); }

GridSet::Interpolation read_interpolation(StepParameters& parameters) {
  if (!parameters.has("interpolation")) return GridSet::Interpolation::as_declared;
  const std::string method = parameters.text("interpolation");
  if (method == "bilinear") return GridSet::Interpolation::bilinear;
  parameters.require(method == "biquadratic", "interpolation", "must be bilinear or biquadratic");
  return GridSet::Interpolation::biquadratic;
}

}  // namespace

PlainGridShift::PlainGridShift(StepParameters& parameters, const Environment& environment)
    : GeographicStep(parameters),
      list_(parameters, environment),
      grids_(list_, use_of(parameters), environment) {
  ignore_ellipsoid(parameters);
  if (parameters.step() != "hgridshift" && grids_.channels() != 2) {
    multiplier_ = parameters.number("multiplier", -1);
  }
  const Real epoch = parameters.number("t_epoch", 0), final_time = read_final_time(parameters);
  if ((epoch != 0) & (final_time != 0)) before_ = final_time > epoch ? epoch : -infinity;
}

void PlainGridShift::apply(Direction direction, Point& point) const {
  when(before_ ? point.t < *before_ : Mask(true), {point.x, point.y, point.z, point.failed}, [&] {
    const Mask found = shift_within(grids_, {1, multiplier_}, direction, point, grids_.channels() == 1);
    if (!list_.ends_with_null) point.failed |= !found;
  });
}

void PlainGridShift::forward(Point& point) const {
  const Real given = point.x;
  admit_geographic(point);
  apply(Direction::forward, point);
  if (over) restore_turns(given, point);
}

void PlainGridShift::inverse(Point& point) const {
  const Real given = point.x;
  point.x = wrap_longitude(point.x);
  apply(Direction::inverse, point);
  if (grids_.channels() == 2) {
    point.x = wrap_longitude(point.x);
  } else if (over) {
    restore_turns(given, point);
  }
}

std::string PlainGridShift::fast_path_guard(Direction /*direction*/) const {
  // Where a point may lie outside every grid, most may, and they would all be done twice.
  if (!grids_.is_bilinear() || list_.ends_with_null || before_) return {};
  return "inside a cell of the grid that has all its data";
}

void PlainGridShift::fast_path(Direction direction, HotPath& path) const {
  Point& point = path.point;
  const bool forward = direction == Direction::forward, moves = grids_.channels() == 2;
  // Elsewhere the edges of the grid are the only test that the longitude needs.
  if (grids_.is_near_antimeridian()) point.x = path.longitude(0, over).radians();
  const Shift shift = grids_.fast_shift(path, point.x, path.latitude().radians(), moves && !forward);
  path.assume_finite();
  if (!moves) {
    point.z = fma(forward ? multiplier_ : -multiplier_, shift[0], point.z);
  } else if (forward) {
    point.x += shift[0], point.y += shift[1];
  } else {
    point.x -= shift[0], point.y -= shift[1];
    if (grids_.is_near_antimeridian()) path.require(abs(point.x) < pi);
  }
}

GridShift::GridShift(StepParameters& parameters, const Environment& environment)
    : list_(parameters, environment),
      interpolation_(read_interpolation(parameters)),
      three_d_(list_, {Use::typed_three_d}, environment, interpolation_),
      horizontal_(list_, {Use::typed_horizontal}, environment, interpolation_),
      vertical_(list_, {Use::typed_vertical, 1000}, environment, interpolation_),
      shifts_height_(!parameters.flag("no_z_transform")),
      over_(parameters.flag("over") && geographic()) {
  ignore_ellipsoid(parameters);
  for (const GridSet* grids : {&three_d_, &horizontal_, &vertical_}) {
    parameters.require(grids->empty() || grids->geographic() == geographic(), "grids",
                       "mixes geographic and projected grids");
  }
  if (parameters.has("coord_type")) {
    parameters.require(parameters.text("coord_type") == (geographic() ? "geographic" : "projected"),
                       "coord_type", "does not match the grid");
  }
}

void GridShift::apply(Direction direction, Point& point) const {
  Scales scales = {geographic() ? degree / 3600 : 1};
  if (shifts_height_) scales.vertical = 1;
  Mask found = shift_within(three_d_, scales, direction, point);
  const Mask elsewhere = !found;
  when(elsewhere, {point.x, point.y, point.z, point.failed, found}, [&] {
    found = shift_within(horizontal_, scales, direction, point);
    if (vertical_.empty() || (!shifts_height_ && !horizontal_.empty())) return;
    // A separate grid of heights is read where the horizontal shift has put the point.
    const Mask has_height = shift_within(vertical_, scales, direction, point);
    found = horizontal_.empty() ? has_height : found & has_height;
  });
  if (!list_.ends_with_null) point.failed |= !found;
}

void GridShift::forward(Point& point) const {
  const Real given = point.x;
  if (geographic()) admit_geographic(point);
  apply(Direction::forward, point);
  if (over_) restore_turns(given, point);
  if (const auto [x, y] = horizontal_.constant(); x != 0 || y != 0) {
    point.x += Real::uniform(x);
    point.y += Real::uniform(y);
  }
}

void GridShift::inverse(Point& point) const {
  if (const auto [x, y] = horizontal_.constant(); x != 0 || y != 0) {
    point.x -= Real::uniform(x);
    point.y -= Real::uniform(y);
  }
  const Real given = point.x;
  if (geographic()) point.x = wrap_longitude(point.x);
  apply(Direction::inverse, point);
  if (geographic()) point.x = wrap_longitude(point.x);
  if (over_ && three_d_.empty() && horizontal_.empty()) restore_turns(given, point);
}

GeocentricGridShift::GeocentricGridShift(StepParameters& parameters, const Environment& environment)
    : ellipsoid_(read_ellipsoid(parameters)),
      list_(parameters, environment),
      grids_(list_, {Use::translation}, environment),
      multiplier_(parameters.number("multiplier", 1)) {
  const std::string side = parameters.text("grid_ref", "input_crs");
  grid_at_input_ = side == "input_crs";
  parameters.require(grid_at_input_ || side == "output_crs", "grid_ref", "must be input_crs or output_crs");
}

void GeocentricGridShift::apply(const Real& factor, bool grid_at_start, Point& point) const {
  if (grids_.empty()) return;
  const Vector3 start = {point.x, point.y, point.z};
  const auto move = [&] {
    const Meridional meridional = from_geocentric(ellipsoid_, {point.x, point.y, point.z});
    const Real lam = atan2(point.y, point.x), phi = atan2(meridional.rise, meridional.run);
    const GridSet::Place place = grids_.find(lam, phi);
    Shift shift = grids_.interpolate(place.patch, lam, phi);
    for (Real& component : shift) component = select(place.found, factor * component, 0);
    if (!list_.ends_with_null) point.failed |= !place.found;
    point.failed |= is_nan(shift[0] + shift[1] + shift[2]);
    const Vector3 next = {start.x + shift[0], start.y + shift[1], start.z + shift[2]};
    const Real moved = square(next.x - point.x) + square(next.y - point.y) + square(next.z - point.z);
    point.x = next.x, point.y = next.y, point.z = next.z;
    return (moved >= 1e-10) & !point.failed;
  };
  if (grid_at_start) {
    move();
  } else {
    iterate(GridSet::most_rounds + 1, {point.x, point.y, point.z, point.failed}, move);
  }
}

}  // namespace warpsmith::projections
