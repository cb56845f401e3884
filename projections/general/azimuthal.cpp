// The general variants of the azimuthal projections of the ellipsoid. Those of a sphere (ortho, gnom, aeqd)
// have no series to gain: their own formulas, on our math library, are their general variant.
#include "projections/families/geos.h"
#include "projections/families/laea.h"
#include "projections/families/stere.h"
#include "projections/math/sphere.h"

namespace warpsmith::projections {
namespace {

Projected stereographic_forward(const Stereographic& map, HotPath& path, const Angle& lam, const Angle& phi) {
  const Local local =
      map.aspect.to_local(lam.sincos(), by_series::conformal(map.conformal.ellipsoid, phi.sincos()));
  path.require(local.up > -0.5);
  const Real nearness = 1 + local.up;
  if (map.aspect.is_polar()) {
    const Real radius = by_series::conformal(map.conformal.ellipsoid, phi.sincos()).cos / nearness;
    return {{radius * lam.sincos().sin, map.scale},
            {radius * lam.sincos().cos, -map.aspect.origin.sin * map.scale}};
  }
  return {{local.east / nearness, map.scale}, {local.north / nearness, map.scale}};
}

Located stereographic_inverse(const Stereographic& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Bearing bearing(path, map.aspect.to_global(Stereogram(path, x, y, map.scale).local));
  return {bearing.longitude, by_series::from_conformal(map.conformal.ellipsoid, bearing.latitude)};
}

Projected lambert_forward(const LambertAzimuthalEqualArea& map, HotPath& path, const Angle& lam,
                          const Angle& phi) {
  const Local local = map.aspect.to_local(lam.sincos(), by_series::authalic(map.authalic, phi.sincos()));
  path.require(local.up > -0.5);
  const Real k = 1 / sqrt(fma(local.up, 0.5, 0.5));
  return {{k * local.east, map.x_scale}, {k * local.north, map.y_scale}};
}

Located lambert_inverse(const LambertAzimuthalEqualArea& map, HotPath& path, const Scaled& x,
                        const Scaled& y) {
  const Real east = x.times(1 / map.x_scale), north = y.times(1 / map.y_scale);
  const Real chord2 = fma(east, east, square(north)), k = sqrt(fma(chord2, -0.25, 1));
  path.require(chord2 < 3.99);
  const Bearing bearing(path, map.aspect.to_global({k * east, k * north, fma(chord2, -0.5, 1)}));
  return {bearing.longitude, by_series::from_authalic(map.authalic, bearing.latitude)};
}

Projected satellite_forward(const Geostationary& map, HotPath& path, const Angle& lam, const Angle& phi) {
  const SinCos longitude = lam.sincos(), latitude = phi.sincos();
  const Real parallel = by_series::times_normal_radius(map.ellipsoid, latitude.cos, latitude.sin);
  const Real north =
      by_series::times_normal_radius(map.ellipsoid, map.ellipsoid.one_es * latitude.sin, latitude.sin);
  const Real east = parallel * longitude.sin, range = fma(-parallel, longitude.cos, map.distance);
  path.require(range < map.distance - (1 + 1e-9) / map.distance);
  const Real slant = hypot(map.sweep_x ? north : east, range);
  return {{fast::atan2_right(east, map.sweep_x ? slant : range), map.height},
          {fast::atan2_right(north, map.sweep_x ? range : slant), map.height}};
}

Located satellite_inverse(const Geostationary& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Real reach = min(asin(1 / map.distance), 0.7);
  const Real across = x.times(1 / map.height), along = y.times(1 / map.height);
  path.require((abs(across) < reach) & (abs(along) < reach));
  // The ray is (−1, east, north), and the angle that is not swept is measured from a tilted line.
  const Series tangent = Series::excess([](const Real& angle) { return tan(angle); }, reach);
  const Series secant = Series::even([](const Real& angle) { return 1 / cos(angle) - 1; }, reach);
  const Real east = map.sweep_x ? secant.stretch(tangent.odd(across), along) : tangent.odd(across);
  const Real north = map.sweep_x ? tangent.odd(along) : secant.stretch(tangent.odd(along), across);
  const Real raised = north * (1 / map.ellipsoid.one_es), slant = fma(east, east, north * raised);
  const Real discriminant = fma(-slant, map.height * (map.height + 2), 1), root = sqrt(discriminant);
  path.require(discriminant > 1e-9);
  const Real range = map.distance - root;
  const Bearing bearing(path, {fma(map.distance, slant, root), range * east, range * raised});
  return {bearing.longitude, bearing.latitude};
}

}  // namespace

std::vector<GeneralVariant> azimuthal_variants() {
  return {general_variant<Stereographic, stereographic_forward, stereographic_inverse>(),
          general_variant<LambertAzimuthalEqualArea, lambert_forward, lambert_inverse>(),
          general_variant<Geostationary, satellite_forward, satellite_inverse>()};
}

}  // namespace warpsmith::projections
