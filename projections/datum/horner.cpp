#include "projections/datum/horner.h"

#include <fmt/core.h>

namespace warpsmith::projections {
namespace {

constexpr int most_degree = 24, most_rounds = 32;

/// The coefficients are rows of rising powers of `inner`. Each row is one shorter, and has one more power of
/// `outer`.
Real triangular(const std::vector<Real>& coefficients, int degree, const Real& inner, const Real& outer) {
  auto next = coefficients.rbegin();
  Real sum = *next++;
  for (int length = 2; length <= degree + 1; ++length) {
    Real row = *next++;
    for (int i = 1; i < length; ++i) row = fma(row, inner, *next++);
    sum = fma(sum, outer, row);
  }
  return sum;
}

int read_degree(StepParameters& parameters) {
  const int degree = parameters.integer("deg");
  parameters.require(degree >= 0 && degree <= most_degree, "deg",
                     fmt::format("must be from 0 to {}", most_degree));
  return degree;
}

}  // namespace

Horner::Horner(StepParameters& parameters)
    : degree_(read_degree(parameters)),
      range_(parameters.number("range", 500000)),
      west_(parameters.flag("uneg")),
      south_(parameters.flag("vneg")),
      forward_(read_map(parameters, "fwd_")) {
  // The iteration here always runs to the last digits.
  parameters.ignore({"inv_tolerance"});
  static_cast<void>(read_ellipsoid(parameters));
  if (parameters.has("inv_origin") || parameters.has("inv_u") || parameters.has("inv_v") ||
      parameters.has("inv_c")) {
    inverse_ = read_map(parameters, "inv_");
  }
}

Horner::Map Horner::read_map(StepParameters& parameters, const std::string& prefix) const {
  const auto read = [&](const char* name, int count) {
    std::vector<Real> numbers = parameters.numbers(prefix + name);
    parameters.require(std::ssize(numbers) == count, prefix + name,
                       fmt::format("must have {} numbers", count));
    return numbers;
  };
  const std::vector<Real> origin = read("origin", 2);
  if (parameters.has("fwd_c")) return {{origin[0], origin[1]}, {}, {}, read("c", 2 * degree_ + 2)};
  const int count = (degree_ + 1) * (degree_ + 2) / 2;
  return {{origin[0], origin[1]}, read("u", count), read("v", count)};
}

Horner::Pair Horner::evaluate(const Map& map, const Real& east, const Real& north) const {
  if (map.complex.empty()) {
    return {triangular(map.easting, degree_, east, north), triangular(map.northing, degree_, north, east)};
  }
  const Real re = south_ ? -north : north, im = west_ ? -east : east;
  Real sum_re = map.complex[2 * degree_], sum_im = map.complex[2 * degree_ + 1];
  for (int power = degree_ - 1; power >= 0; --power) {
    const Real next_re = fma(sum_re, re, fma(-sum_im, im, map.complex[2 * power]));
    sum_im = fma(sum_re, im, fma(sum_im, re, map.complex[2 * power + 1]));
    sum_re = next_re;
  }
  return {sum_im, sum_re};
}

void Horner::apply(const Map& map, Point& point) const {
  const Real east = point.x - map.origin[0], north = point.y - map.origin[1];
  point.failed |= (abs(east) > range_) | (abs(north) > range_);
  const auto [x, y] = evaluate(map, east, north);
  point.x = x, point.y = y;
}

void Horner::inverse(Point& point) const {
  if (inverse_) return apply(*inverse_, point);
  Real east, north;
  const Mask unsettled = iterate(most_rounds, {east, north}, [&] {
    // The slopes come from differences, whose error slows the iteration a little and does not move its limit.
    const Real step = 1e-6 * (1 + abs(east) + abs(north));
    const Pair here = evaluate(forward_, east, north), eastward = evaluate(forward_, east + step, north),
               northward = evaluate(forward_, east, north + step);
    const Real a = eastward[0] - here[0], b = northward[0] - here[0], c = eastward[1] - here[1],
               d = northward[1] - here[1];
    const Real miss_x = point.x - here[0], miss_y = point.y - here[1], scale = step / (a * d - b * c);
    east = fma(d * miss_x - b * miss_y, scale, east);
    north = fma(a * miss_y - c * miss_x, scale, north);
    return abs(miss_x) + abs(miss_y) >
           64 * epsilon() * (abs(point.x) + abs(point.y) + abs(east) + abs(north));
  });
  point.failed |= unsettled | !((abs(east) <= range_) & (abs(north) <= range_));
  point.x = forward_.origin[0] + east, point.y = forward_.origin[1] + north;
}

}  // namespace warpsmith::projections
