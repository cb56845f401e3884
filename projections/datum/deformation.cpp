// Both steps give the motion at the point that they move, so their inverses are fixed-point iterations.
// Ground moves so evenly that each round gains five digits or more.
#include "projections/datum/deformation.h"

#include <filesystem>

#include "projections/step/longitude.h"

namespace warpsmith::projections {
namespace {

constexpr int most_rounds = 10;

Real factor_at(const TimeFunction& function, const Real& time) {
  const auto number = [](double value) { return Real::uniform(value); };
  if (const auto& curve = function.relaxation) {
    const Real years = min(time, number(curve->end)) - number(curve->start);
    const Real relaxed = -expm1(years * number(-1 / curve->years));
    return select(time < number(curve->start), number(curve->before),
                  fma(relaxed, number(curve->final - curve->initial), number(curve->initial)));
  }
  const auto& knots = function.knots;
  const auto line = [&](const TimeFunction::Knot& from, double slope) {
    return fma(time - number(from.time), number(slope), number(from.value));
  };
  Real factor = line(knots.front(), function.slope_before);
  for (auto knot = knots.begin(); knot != knots.end(); ++knot) {
    const auto next = knot + 1;
    if (next != knots.end() && next->time == knot->time) continue;
    const double slope =
        next == knots.end() ? function.slope_after : (next->value - knot->value) / (next->time - knot->time);
    factor = select(time >= number(knot->time), line(*knot, slope), factor);
  }
  return factor;
}

/// In the unit of the step's coordinates, and wider by their rounding.
Bounds scaled(const Bounds& extent, bool geographic) {
  const double unit = geographic ? degree.value() : 1, rim = geographic ? 1e-10 : 1e-5;
  return {extent.xmin * unit - rim, extent.ymin * unit - rim, extent.xmax * unit + rim,
          extent.ymax * unit + rim};
}

GridSet load_components(const DeformationModel& model, const std::string& path, Environment environment) {
  // A model's grids lie beside it, or else on the search path. They get a table of their own.
  environment.grid_folders.insert(environment.grid_folders.begin(),
                                  std::filesystem::absolute(path).parent_path());
  environment.grid_pool = nullptr;
  std::vector<LoadedGrid> layers;
  std::vector<Bounds> extents;
  for (const DeformationModel::Component& component : model.components) {
    layers.push_back(load_grid(require_grid(component.grid, environment), component.use, environment));
    extents.push_back(scaled(component.extent, layers.back().patches.front().lattice.geographic));
  }
  return {std::move(layers), extents};
}

}  // namespace

Deformation::Deformation(StepParameters& parameters, const Environment& environment)
    : ellipsoid_(read_ellipsoid(parameters)) {
  const auto add = [&](std::string_view parameter, const GridUse& use) {
    const GridList list(parameters, environment, parameter);
    sets_.push_back({list, GridSet(list, use, environment)});
  };
  parameters.require(parameters.has("grids") != (parameters.has("xy_grids") || parameters.has("z_grids")),
                     "grids", "or else +xy_grids and +z_grids are required, but not both");
  if (parameters.has("grids")) {
    add("grids", {GridUse::Kind::velocity});
  } else {
    add("xy_grids", {GridUse::Kind::horizontal});
    add("z_grids", {GridUse::Kind::vertical, 1000});
  }
  parameters.require(parameters.has("dt") != parameters.has("t_epoch"), "dt",
                     "or +t_epoch is required, but not both");
  if (parameters.has("dt")) years_ = parameters.number("dt");
  epoch_ = parameters.number("t_epoch", 0);
}

Vector3 Deformation::velocity_at(const Vector3& position) const {
  const Meridional meridional = from_geocentric(ellipsoid_, position);
  const Real lam = atan2(position.y, position.x), phi = atan2(meridional.rise, meridional.run);
  const auto read = [&](const Velocities& set) {
    GridSet::Shift values;
    if (set.grids.empty()) return values;
    const GridSet::Place place = set.grids.find(lam, phi);
    values = set.grids.interpolate(place.patch, lam, phi);
    for (Real& value : values) value = select(place.found, value, set.list.ends_with_null ? 0 : not_a_number);
    return values;
  };
  const GridSet::Shift first = read(sets_[0]);
  // A CTable2 file of velocities counts eastwards, where one of shifts counts westwards.
  const Vector3 local = sets_.size() == 1 ? Vector3{first[0], first[1], first[2]}
                                          : Vector3{-first[0], first[1], read(sets_[1])[0]};
  return Horizon{sincos(lam), sincos(phi)}.to_geocentric(local);
}

void Deformation::apply(Direction direction, Point& point) const {
  const Real years = years_.value_or(point.t - epoch_);
  const Real scale = (direction == Direction::forward ? years : -years) / 1000;
  const Vector3 start = {point.x, point.y, point.z};
  const auto move = [&] {
    const Vector3 velocity = velocity_at({point.x, point.y, point.z});
    const Vector3 next = {fma(scale, velocity.x, start.x), fma(scale, velocity.y, start.y),
                          fma(scale, velocity.z, start.z)};
    const Real moved = square(next.x - point.x) + square(next.y - point.y) + square(next.z - point.z);
    point.x = next.x, point.y = next.y, point.z = next.z;
    return moved > 1e-10;
  };
  if (direction == Direction::forward) {
    move();
  } else {
    iterate(most_rounds, {point.x, point.y, point.z}, move);
  }
  // That includes a point with no time, whose years are infinite.
  point.failed |= !is_finite(point.x + point.y + point.z);
}

ModelledDeformation::ModelledDeformation(StepParameters& parameters, const Environment& environment)
    : ellipsoid_(read_ellipsoid(parameters)),
      path_(require_grid(parameters.text("model"), environment)),
      model_(read_deformation_model(GridFile(path_))),
      grids_(load_components(model_, path_, environment)),
      over_(parameters.flag("over")) {
  if (!grids_.geographic() && (model_.in_degrees || model_.geocentric)) {
    refuse_grid(path_, "is inconsistent: projected grids can only add metres");
  }
}

Vector3 ModelledDeformation::change_at(const Real& given_x, const Real& given_y, const Real& given_time,
                                       double margin, Mask& failed) const {
  const bool geographic = grids_.geographic();
  const Bounds extent = scaled(model_.extent, geographic);
  const Real middle = Real::uniform((extent.xmin + extent.xmax) / 2);
  const Real near_x = geographic ? middle + wrap_longitude(given_x - middle) : given_x;
  const auto within = [&](const Real& value, double low, double high) {
    const double inset = geographic ? 1e-10 : 1e-5;
    const Real inside = clamp(value, Real::uniform(low + inset), Real::uniform(high - inset));
    failed |= !(abs(inside - value) <= inset + margin * (geographic ? degree.value() : 1e5));
    return inside;
  };
  const Real inside_x = within(near_x, extent.xmin, extent.xmax),
             y = within(given_y, extent.ymin, extent.ymax);
  const Real x = geographic ? wrap_longitude(inside_x) : inside_x;
  failed |=
      !((given_time >= Real::uniform(model_.first_time)) & (given_time <= Real::uniform(model_.last_time)));

  Vector3 sum;
  grids_.for_each_layer(x, y, {sum.x, sum.y, sum.z}, [&](const Word& layer, const Word& patch) {
    Real time = given_time, factor;
    dispatch(layer, static_cast<int>(model_.components.size()), {time, factor},
             [&](int index) { factor = factor_at(model_.components[index].factor, time); });
    when(factor != 0, {sum.x, sum.y, sum.z}, [&] {
      const GridSet::Shift shift = grids_.interpolate(patch, x, y);
      sum = {fma(factor, shift[0], sum.x), fma(factor, shift[1], sum.y), fma(factor, shift[2], sum.z)};
    });
  });
  failed |= is_nan(sum.x + sum.y + sum.z);
  if (!geographic) return sum;
  if (model_.in_degrees) return {sum.x * degree, sum.y * degree, sum.z};

  const SinCos phi = sincos(y);
  if (model_.geocentric) {
    // On the meridian 0, since only the change of longitude is wanted.
    const Horizon horizon = {{0, 1}, phi};
    const Vector3 from = to_geocentric(ellipsoid_, horizon.lam, phi, 0),
                  step = horizon.to_geocentric({sum.x, sum.y, 0});
    const Vector3 to = {from.x + step.x, step.y, from.z + step.z};
    const Meridional place = from_geocentric(ellipsoid_, to);
    return {atan2(to.y, to.x), atan2(place.rise, place.run) - y, sum.z};
  }
  // Divided by the radii of the parallel and of the meridian.
  const Real w2 = fma(-ellipsoid_.es, square(phi.sin), 1), per_normal = sqrt(w2) / ellipsoid_.a;
  return {sum.x * per_normal / phi.cos, sum.y * per_normal * w2 / ellipsoid_.one_es, sum.z};
}

void ModelledDeformation::forward(Point& point) const {
  if (grids_.geographic()) admit_geographic(point, over_);
  const Vector3 change = change_at(point.x, point.y, point.t, 0, point.failed);
  point.x += change.x, point.y += change.y, point.z += change.z;
}

void ModelledDeformation::inverse(Point& point) const {
  const Vector3 start = {point.x, point.y, point.z};
  const double tolerance = grids_.geographic() ? 1e-13 : 1e-6;
  const Mask unsettled = iterate(most_rounds, {point.x, point.y, point.z, point.failed}, [&] {
    // A point near the edge may have been moved out of the model.
    const Vector3 change = change_at(point.x, point.y, point.t, 0.1, point.failed);
    const Real moved = abs(start.x - change.x - point.x) + abs(start.y - change.y - point.y);
    point.x = start.x - change.x, point.y = start.y - change.y, point.z = start.z - change.z;
    return (moved > tolerance) & !point.failed;
  });
  point.failed |= unsettled;
  if (grids_.geographic() && !over_) point.x = wrap_longitude(point.x);
}

}  // namespace warpsmith::projections
