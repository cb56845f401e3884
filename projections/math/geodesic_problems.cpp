#include "projections/math/geodesic_problems.h"

#include "emit/math/own_math.h"

namespace warpsmith::projections {
namespace {

/// Beyond this many degrees, an angle has too few digits left to be reduced.
constexpr double largest_angle = 1e15;

/// Of x + rest degrees, where the rest is small. A sine of zero has the sign of x.
SinCos sincos_degrees(const Real& x, const Real& rest = 0) {
  const Real quarters = rint(x * (Real(1) / 90)), quadrant = fma(rint(quarters / 4), -4, quarters);
  const SinCos reduced = fast::sincos_quarter((fma(quarters, -90, x) + rest) * degree);
  const Real even = 1 - abs(quadrant);
  const Real sine = select(even == 0, quadrant * reduced.cos, even * reduced.sin);
  return {select(sine == 0, copysign(0, x), sine),
          select(even == 0, -quadrant * reduced.sin, even * reduced.cos)};
}

/// Into [−180, 180]. Both ends keep their signs, and so does a multiple of 360.
Real without_turns(const Real& degrees) {
  return copysign(1, degrees) *
         fma(floor(fma(abs(degrees), Real(-1) / 360, 0.5 + 0x1p-50)), 360, abs(degrees));
}

Real azimuth_of(const SinCos& direction, bool reversed) {
  const Real azimuth = fast::atan2(direction.sin, direction.cos) * (1 / degree);
  return reversed ? azimuth + select(azimuth > 0, -180, 180) : azimuth;
}

std::vector<Real> screened(const Mask& valid, std::vector<Real> results) {
  for (Real& result : results) result = select(valid, result, not_a_number);
  return results;
}

/// The shortest path between the two points of a call. A bad pair is replaced by a harmless one, which wakes
/// no rare region.
struct Pair {
  Pair(const GeodesicProblems& problems, std::span<const Real> inputs) {
    const Real lon1 = inputs[0] * problems.unit, lat1 = inputs[1] * problems.unit;
    const Real lon2 = inputs[2] * problems.unit, lat2 = inputs[3] * problems.unit;
    valid = (abs(lat1) <= 90) & (abs(lat2) <= 90) & (abs(lon1) + abs(lon2) < largest_angle);
    // Knuth's two-sum gives what the difference loses to rounding.
    const Real rounded = lon2 - lon1, from_lon1 = lon2 - rounded;
    const Real lost = (lon2 - (rounded + from_lon1)) + (from_lon1 - lon1);
    const Real lam = without_turns(rounded);
    const SinCos half = sincos_degrees(select(valid, lam, 0) / 2, select(valid, lost, 0) / 2);
    // That may carry it past 180°, where the other way round is shorter.
    const Mask past = half.cos < 0;
    turns = fma(lam, Real(1) / 360, select(past, -copysign(1, lam), 0));
    const auto parallel = [&](const Real& lat) {
      return problems.geodesics.parallel(sincos_degrees(select(valid, lat, 0)));
    };
    path = problems.geodesics.between(parallel(lat1), parallel(lat2),
                                      {select(past, -half.sin, half.sin), abs(half.cos)});
  }

  Mask valid;
  Real turns;
  Geodesics::Path path;
};

}  // namespace

std::vector<Real> GeodesicProblems::fwd(std::span<const Real> inputs) const {
  const Real lon = inputs[0] * unit, lat = inputs[1] * unit, azimuth = inputs[2] * unit;
  const Geodesics::Destination end =
      geodesics.at_distance(geodesics.parallel(sincos_degrees(lat)), sincos_degrees(azimuth), inputs[3]);
  // Taking the turns off first leaves the sum one rounding, at the size of the result.
  const Real unwrapped = fma(end.lam, 1 / degree, lon), start = lon - (unwrapped - without_turns(unwrapped));
  const Real per_unit = 1 / unit;
  // The latitude and the azimuth do not depend on the longitude, and stand even if that is bad.
  const Real end_lon =
      select(abs(lon) < largest_angle, clamp(fma(end.lam, 1 / degree, start), -180, 180), not_a_number);
  return screened((abs(lat) <= 90) & (abs(azimuth) < largest_angle) & !is_nan(end.lam),
                  {end_lon * per_unit, end.phi * (1 / degree) * per_unit,
                   azimuth_of(end.azimuth, back_azimuth) * per_unit});
}

std::vector<Real> GeodesicProblems::inv(std::span<const Real> inputs) const {
  const Pair pair(*this, inputs);
  const Real per_unit = 1 / unit;
  return screened(pair.valid,
                  {azimuth_of(pair.path.departure(), false) * per_unit,
                   azimuth_of(pair.path.arrival(), back_azimuth) * per_unit, geodesics.distance(pair.path)});
}

std::vector<Real> GeodesicProblems::distance(std::span<const Real> inputs) const {
  const Pair pair(*this, inputs);
  return screened(pair.valid, {geodesics.distance(pair.path)});
}

std::vector<Real> GeodesicProblems::edge(std::span<const Real> inputs) const {
  const Pair pair(*this, inputs);
  return screened(pair.valid, {geodesics.distance(pair.path), geodesics.area(pair.path), pair.turns});
}

}  // namespace warpsmith::projections
