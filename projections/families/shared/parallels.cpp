#include "projections/families/shared/parallels.h"

namespace warpsmith::projections {

Profile::Profile(const Projection& projection) : map(projection) {
  const Untraced untraced;
  const Planar equator = map.forward(Real::uniform(1), Real::uniform(0));
  equator_width = equator.x;
  equator_y = equator.y;
  pole_height = map.forward(0, half_pi).y - equator_y;
  equator_slope = (map.forward(0, 1e-10).y - equator_y) * 1e10;
}

Series Profile::width_excess() const {
  return Series::even([&](const Real& phi) { return width(phi) - 1; }, half_pi);
}

Height::Height(HotPath& path, const Scaled& y, const Real& pole_height) {
  const Real exact = y.scale / pole_height, rounded = Real::uniform(exact.value());
  fraction = y.value * rounded;
  gap = fma(abs(y.value), rounded - exact, fma(abs(y.value), -rounded, 1));
  angle = fast::asin(fraction, gap);
  path.require(gap > 1e-9);
}

Projected parallels_forward(const Projection& map, const Angle& lam, const Angle& phi) {
  const Profile profile(map);
  const Series height = Series::excess([&](const Real& angle) { return profile.height(angle); }, half_pi);
  return {{profile.width_excess().stretch(lam.radians(), phi.radians()), profile.equator_width},
          {height.odd(phi.radians()), profile.equator_slope, profile.equator_y}};
}

Located meridional_inverse(const Projection& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Profile profile(map);
  const Real distance = fma(y.value, y.scale, -profile.equator_y);
  path.require(abs(distance) < profile.pole_height - 1e-3);
  const Real phi = Series::excess([&](const Real& arc) { return profile.latitude(arc); }, profile.pole_height)
                       .odd(distance);
  const Real width = profile.width_excess().stretch(1, phi), lam = x.times(1 / profile.equator_width);
  return {width.kind() == Value::Kind::literal ? lam : lam / width, phi};
}

Located pole_line_inverse(const Projection& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Profile profile(map);
  const Height height(path, y, profile.pole_height);
  const auto latitude = [&](const Real& angle) { return profile.latitude(profile.pole_height * sin(angle)); };
  const Series narrowing =
      Series::even([&](const Real& angle) { return 1 / profile.width(latitude(angle)) - 1; }, half_pi);
  return {narrowing.stretch(x.times(1 / profile.equator_width), height.angle),
          Series::excess(latitude, half_pi).odd(height.angle)};
}

}  // namespace warpsmith::projections
