#include "projections/pipeline/conversions.h"

#include <algorithm>

#include "projections/step/longitude.h"

namespace warpsmith::projections {
namespace {

constexpr std::array<std::string_view, 4> component_names = {"v_1", "v_2", "v_3", "v_4"};

std::array<Real*, 4> components_of(Point& point) { return {&point.x, &point.y, &point.z, &point.t}; }

Real scale_tangent(const Real& phi, const Real& factor) {
  const auto [sine, cosine] = sincos(phi);
  return atan2(factor * sine, abs(cosine));
}

/// The signed axis numbers, from 1, of +order or +axis.
std::vector<int> read_axes(StepParameters& parameters) {
  std::vector<int> axes;
  if (parameters.has("axis")) {
    const std::string letters = parameters.text("axis");
    for (const char letter : letters) {
      const std::size_t place = std::string_view("dsw enu").find(letter);
      parameters.require(letters.size() == 3 && place != std::string_view::npos && letter != ' ', "axis",
                         "must be three of the letters e, w, n, s, u and d");
      axes.push_back(static_cast<int>(place) - 3);
    }
    return axes;
  }
  for (const Real& number : parameters.numbers("order")) {
    parameters.require((number == rint(number)) & (abs(number) <= 4), "order", "must list axes from 1 to 4");
    axes.push_back(static_cast<int>(number.value()));
  }
  return axes;
}

struct Unit {
  enum class Measure { unknown, length, angle };
  Real size = Real::uniform(1);
  Measure measure = Measure::unknown;
};

Unit read_unit(StepParameters& parameters, std::string_view name) {
  if (!parameters.has(name)) return {};
  const std::string text = parameters.text(name);
  if (const auto metres = find_linear_unit(text)) return {*metres, Unit::Measure::length};
  if (const auto radians = find_angular_unit(text)) return {*radians, Unit::Measure::angle};
  const auto size = parse_number(text);
  parameters.require(size && *size != 0, name, "is neither a known unit nor a nonzero number");
  return {Real::uniform(*size)};
}

std::optional<Real> read_scale(StepParameters& parameters, std::string_view in, std::string_view out) {
  const Unit from = read_unit(parameters, in), to = read_unit(parameters, out);
  parameters.require(from.measure == to.measure || from.measure == Unit::Measure::unknown ||
                         to.measure == Unit::Measure::unknown,
                     out, "cannot convert between a length and an angle");
  if (from.size == to.size) return {};
  return from.size / to.size;
}

const TimeUnit* read_time_unit(StepParameters& parameters, std::string_view name) {
  const TimeUnit* unit = find_time_unit(parameters.text(name, "mjd"));
  parameters.require(unit != nullptr, name, "must be mjd, decimalyear, gps_week or yyyymmdd");
  return unit;
}

/// A point with no time keeps none, and one whose time is no date fails.
void convert_time(const TimeUnit* from, const TimeUnit* to, Point& point) {
  if (from == to) return;
  point.t = select(point.t == infinity, infinity, to->from_days(from->to_days(point.t)));
  point.failed |= is_nan(point.t);
}

Units units_named(const std::string& name) {
  if (name == "rad") return Units::radians;
  return name == "deg" ? Units::degrees : Units::any;
}

}  // namespace

LongLat::LongLat(StepParameters& parameters)
    : lon_0(read_prime_meridian(parameters) + parameters.angle("lon_0", 0)), over(parameters.flag("over")) {
  read_ellipsoid(parameters);  // Only to check it.
  // Programs that write every CRS from one template give these too. In PROJ they change nothing.
  parameters.ignore({"lat_0", "lat_ts", "x_0", "y_0", "k", "k_0"});
  if (parameters.has("lon_wrap")) {
    lon_wrap = parameters.angle("lon_wrap");
    parameters.require(abs(*lon_wrap) < 10 * two_pi, "lon_wrap", "must be within ten turns");
  }
}

void LongLat::forward(Point& point) const {
  admit_geographic(point, over);
  point.x = over ? point.x - lon_0 : wrap_longitude_once(point.x - wrap_longitude(lon_0));
  if (lon_wrap) point.x = *lon_wrap + wrap_longitude(point.x - *lon_wrap);
}

void LongLat::inverse(Point& point) const {
  point.x = over ? point.x + lon_0 : wrap_longitude(point.x + lon_0);
}

void GeocentricLatitude::forward(Point& point) const {
  admit_geographic(point, over);
  point.y = scale_tangent(point.y, ellipsoid.one_es);
}

void GeocentricLatitude::inverse(Point& point) const {
  if (!over) point.x = wrap_longitude(point.x);
  point.y = scale_tangent(point.y, 1 / ellipsoid.one_es);
}

AxisSwap::AxisSwap(StepParameters& parameters) {
  parameters.require(parameters.has("order") != parameters.has("axis"), "order",
                     "or +axis is required, but not both");
  const char* name = parameters.has("axis") ? "axis" : "order";
  const std::vector<int> axes = read_axes(parameters);
  parameters.require(axes.size() <= source.size(), name, "has more than four axes");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    source[i] = std::abs(axes[i]) - 1;
    negate[i] = axes[i] < 0;
  }
  parameters.require(std::ranges::is_permutation(source, std::array{0, 1, 2, 3}), name,
                     "must name each of the first axes once");
  if (parameters.flag("angularunits")) units = Units::radians;
}

void AxisSwap::forward(Point& point) const {
  const std::array<Real, 4> in = {point.x, point.y, point.z, point.t};
  const auto out = components_of(point);
  for (int i = 0; i < 4; ++i) *out[i] = negate[i] ? -in[source[i]] : in[source[i]];
}

void AxisSwap::inverse(Point& point) const {
  const std::array<Real, 4> in = {point.x, point.y, point.z, point.t};
  const auto out = components_of(point);
  for (int i = 0; i < 4; ++i) *out[source[i]] = negate[i] ? -in[i] : in[i];
}

UnitConvert::UnitConvert(StepParameters& parameters)
    : xy_scale(read_scale(parameters, "xy_in", "xy_out")),
      z_scale(read_scale(parameters, "z_in", "z_out")),
      from(units_named(parameters.text("xy_in", ""))),
      to(units_named(parameters.text("xy_out", ""))),
      time_in(read_time_unit(parameters, "t_in")),
      time_out(read_time_unit(parameters, "t_out")) {}

void UnitConvert::forward(Point& point) const {
  if (xy_scale) {
    point.x *= *xy_scale;
    point.y *= *xy_scale;
  }
  if (z_scale) point.z *= *z_scale;
  convert_time(time_in, time_out, point);
}

void UnitConvert::inverse(Point& point) const {
  if (xy_scale) {
    const Real scale = 1 / *xy_scale;
    point.x *= scale;
    point.y *= scale;
  }
  if (z_scale) point.z *= 1 / *z_scale;
  convert_time(time_out, time_in, point);
}

PushPop::PushPop(StepParameters& parameters) : pushes(parameters.step() == "push") {
  for (int i = 0; i < 4; ++i) components[i] = parameters.flag(component_names[i]);
}

void PushPop::move(Point& point, bool onto_stack) const {
  const auto values = components_of(point);
  for (int i = 0; i < 4; ++i) {
    if (!components[i]) continue;
    std::vector<Real>& stack = point.stacks[i];
    if (onto_stack) {
      stack.push_back(*values[i]);
    } else if (!stack.empty()) {
      *values[i] = stack.back();
      stack.pop_back();
    }
  }
}

Set::Set(StepParameters& parameters) {
  for (int i = 0; i < 4; ++i) {
    if (parameters.has(component_names[i])) values[i] = parameters.number(component_names[i]);
  }
}

void Set::forward(Point& point) const {
  const auto out = components_of(point);
  for (int i = 0; i < 4; ++i) {
    if (values[i]) *out[i] = *values[i];
  }
}

}  // namespace warpsmith::projections
