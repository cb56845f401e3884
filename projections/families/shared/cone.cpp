#include "projections/families/shared/cone.h"

namespace warpsmith::projections {

Planar Cone::to_plane(const Real& rise, const Real& angle) const {
  const SinCos half = sincos(0.5 * angle);
  const Real chord = 2 * (reference_radius - rise) * half.sin;
  return {chord * half.cos, fma(chord, half.sin, rise) + reference_y};
}

Cone::Polar Cone::to_polar(const Real& x, const Real& y) const {
  const Real above = y - reference_y, below_apex = reference_radius - above;
  const Real radius = sign * hypot(x, below_apex), sum = reference_radius + radius;
  const Real rise = fma(above, reference_radius + below_apex, -square(x)) / sum;
  return {select(sum == 0, 0, rise), radius, atan2(sign * x, without_negative_zero(sign * below_apex))};
}

StandardParallels::StandardParallels(StepParameters& parameters, bool second_defaults_to_first)
    : lat_1(parameters.latitude("lat_1", 0)),
      lat_2(parameters.latitude("lat_2", second_defaults_to_first ? lat_1 : 0)) {
  parameters.require(abs(lat_1 + lat_2) >= 1e-10, "lat_1",
                     "and +lat_2 must not be opposite, or both on the equator");
}

Projected on_cone(const Cone& cone, const Real& rise, const Real& n, const Angle& lam) {
  const SinCos half = fast::sincos(lam.radians() * (n / 2));
  const Real chord = fma(rise, -2, 2 * cone.reference_radius) * half.sin;
  return {{chord * half.cos}, {fma(chord, half.sin, rise), 1, cone.reference_y}};
}

OffCone::OffCone(const Cone& cone, HotPath& path, const Scaled& x, const Scaled& y)
    : east(x.times(cone.sign)) {
  const Real radius = cone.sign * cone.reference_radius;
  const Real above = fma(y.value, y.scale * cone.sign, -cone.sign * cone.reference_y), below = radius - above;
  radius2 = fma(east, east, square(below));
  growth = fma(-above, radius + below, square(east));
  angle = fast::atan2(east, below);
  path.require((radius2 > 1e-12) & (radius2 < 1e12));
}

}  // namespace warpsmith::projections
