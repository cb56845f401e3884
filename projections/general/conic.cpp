// The general variants of the conic projections: a function of the latitude, and the unrolled cone.
#include "projections/families/aea.h"
#include "projections/families/eqdc.h"
#include "projections/families/lcc.h"
#include "projections/general/variant.h"

namespace warpsmith::projections {
namespace {

Projected on_cone(const Cone& cone, const Real& rise, const Real& n, const Angle& lam) {
  const SinCos half = fast::sincos(lam.radians() * (n / 2));
  const Real chord = fma(rise, -2, 2 * cone.reference_radius) * half.sin;
  return {{chord * half.cos}, {fma(chord, half.sin, rise), 1, cone.reference_y}};
}

/// A point of the unrolled cone, mirrored if need be so that the apex is in the north.
struct OffCone {
  OffCone(const Cone& cone, HotPath& path, const Scaled& x, const Scaled& y) : east(x.times(cone.sign)) {
    const Real radius = cone.sign * cone.reference_radius;
    const Real above = fma(y.value, y.scale * cone.sign, -cone.sign * cone.reference_y),
               below = radius - above;
    radius2 = fma(east, east, square(below));
    growth = fma(-above, radius + below, square(east));
    angle = fast::atan2(east, below);
    path.require((radius2 > 1e-12) & (radius2 < 1e12));
  }

  Real east, angle;
  Real radius2, growth;  ///< ρ², and ρ² less the reference radius squared.
};

Projected lambert_forward(const LambertConformalConic& map, HotPath& path, const Angle& lam,
                          const Angle& phi) {
  const Real rise = path.smooth(phi, [&map](const SinCos& angle) {
    const Real psi = by_series::isometric(map.conformal.ellipsoid, angle);
    return -map.cone.reference_radius * fast::expm1(map.n * (map.psi_1 - psi));
  });
  return on_cone(map.cone, rise, map.n, lam);
}

Located lambert_inverse(const LambertConformalConic& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const OffCone polar(map.cone, path, x, y);
  const Real unit = 1 / square(map.cone.reference_radius);
  const Real psi = fma(fast::log(polar.radius2 * unit, polar.growth * unit), -0.5 / map.n, map.psi_1);
  path.require(abs(psi) < 20);
  const auto latitude = [&map](const Real& value) {
    return by_series::from_isometric(map.conformal.ellipsoid, value);
  };
  return {polar.angle * (1 / map.n), path.smooth(psi, latitude)};
}

Projected albers_forward(const AlbersEqualArea& map, HotPath& path, const Angle& lam, const Angle& phi) {
  const Real sin_xi = by_series::authalic_sine(map.authalic, phi.sin()), &q_pole = map.authalic.q_pole;
  const Real radicand = fma(sin_xi, -map.n * q_pole, map.c);
  path.require(radicand > 1e-6);
  const Real rise = fma(sin_xi, q_pole, -map.q_0) / (sqrt(radicand) + map.n * map.cone.reference_radius);
  return on_cone(map.cone, rise, map.n, lam);
}

Located albers_inverse(const AlbersEqualArea& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const OffCone polar(map.cone, path, x, y);
  const Real slope = -map.n / map.authalic.q_pole, origin = map.q_0 / map.authalic.q_pole;
  const Real sin_xi = fma(polar.growth, slope, origin);
  // Towards the cone's own pole, 1 − |sin ξ| is had without first rounding the sine.
  const Real gap =
      select(map.cone.sign * sin_xi > 0,
             fma(polar.growth, -map.cone.sign * slope, 1 - map.cone.sign * origin), 1 - abs(sin_xi));
  path.require(gap > 1e-9);
  return {polar.angle * (1 / map.n), by_series::from_authalic(map.authalic, fast::asin(sin_xi, gap))};
}

Projected equidistant_forward(const EquidistantConic& map, HotPath& /*path*/, const Angle& lam,
                              const Angle& phi) {
  const Series distance =
      Series::excess([&](const Real& angle) { return map.meridian.distance(angle); }, half_pi);
  return on_cone(map.cone, distance.odd(phi.radians()) - map.origin_distance, map.n, lam);
}

Located equidistant_inverse(const EquidistantConic& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const OffCone polar(map.cone, path, x, y);
  const Real drop = polar.growth / (abs(map.cone.reference_radius) + sqrt(polar.radius2));
  const Real distance = fma(drop, -map.cone.sign, map.origin_distance),
             quadrant = map.meridian.radius * half_pi;
  path.require(abs(distance) < quadrant);
  const Series latitude =
      Series::excess([&](const Real& arc) { return map.meridian.latitude(arc); }, quadrant);
  return {polar.angle * (1 / map.n), latitude.odd(distance)};
}

}  // namespace

std::vector<GeneralVariant> conic_variants() {
  return {general_variant<LambertConformalConic, lambert_forward, lambert_inverse>(),
          general_variant<AlbersEqualArea, albers_forward, albers_inverse>(),
          general_variant<EquidistantConic, equidistant_forward, equidistant_inverse>()};
}

}  // namespace warpsmith::projections
