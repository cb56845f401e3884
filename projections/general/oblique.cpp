// The general variants of the projections that pass through Gauss's conformal sphere. A place on it is the
// vector (cos λ, sin λ, sinh ψ), of length cosh ψ, so nothing needs to be normalized.
#include "projections/families/krovak.h"
#include "projections/families/omerc.h"
#include "projections/families/somerc.h"
#include "projections/families/sterea.h"
#include "projections/math/sphere.h"

namespace warpsmith::projections {
namespace {

struct OnSphere {
  OnSphere(const GaussSphere& gauss, HotPath& path, const Angle& lam, const Angle& phi)
      : longitude(fast::sincos(gauss.exponent * lam.radians())) {
    const fast::SinhCosh psi = fast::sinhcosh(path.smooth(phi, [&gauss](const SinCos& angle) {
      return fma(gauss.exponent, by_series::isometric(gauss.conformal.ellipsoid, angle), gauss.shift);
    }));
    height = psi.sinh;
    length = psi.cosh;
  }

  Local seen_from(const Aspect& aspect) const { return aspect.to_local(longitude, {height, 1}); }

  SinCos longitude;
  Real height, length;
};

Located off_sphere(const GaussSphere& gauss, HotPath& path, const Global& direction, const Real& length) {
  const Bearing bearing(path, direction);
  const Real phi =
      path.smooth(asinh_of_slope(direction.z, bearing.parallel, length), [&gauss](const Real& psi) {
        return by_series::from_isometric(gauss.conformal.ellipsoid,
                                         (psi - gauss.shift) * (1 / gauss.exponent));
      });
  return {bearing.longitude * (1 / gauss.exponent), phi};
}

/// The Mercator ordinate of a vector with this component across the central line.
Real across_mercator(HotPath& path, const Real& across, const Real& length) {
  path.require(abs(across) < 0.8 * length);
  return fast::log_ratio(length + across, length - across) / 2;
}

Projected stereographic_forward(const ObliqueStereographic& map, HotPath& path, const Angle& lam,
                                const Angle& phi) {
  const OnSphere place(map.gauss, path, lam, phi);
  const Local local = place.seen_from(map.aspect);
  path.require(local.up > -0.5 * place.length);
  const Real k = 1 / (place.length + local.up);
  return {{k * local.east, map.scale}, {k * local.north, map.scale}};
}

Located stereographic_inverse(const ObliqueStereographic& map, HotPath& path, const Scaled& x,
                              const Scaled& y) {
  const Stereogram place(path, x, y, map.scale);
  return off_sphere(map.gauss, path, map.aspect.to_global(place.local), place.length);
}

Projected hotine_forward(const ObliqueMercator& map, HotPath& path, const Angle& lam, const Angle& phi) {
  const OnSphere place(map.gauss, path, lam, phi);
  const Real along = fma(place.height, map.crossing.cos, place.longitude.sin * map.crossing.sin);
  const Real across = fma(place.longitude.sin, map.crossing.cos, -place.height * map.crossing.sin);
  const Real u = fast::atan2(along, place.longitude.cos), v = across_mercator(path, across, place.length);
  if (map.unrectified) return {{u, map.scale}, {v, map.scale}};
  const Complex grid = Complex{u - map.u_0, v} * Complex{map.rotation.cos, map.rotation.sin};
  return {{grid.im, map.scale}, {grid.re, map.scale}};
}

Located hotine_inverse(const ObliqueMercator& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Real unit = x.scale / map.scale;
  const Complex skew = map.unrectified ? Complex{x.value * unit, y.value * unit}
                                       : Complex{y.value, x.value} *
                                             Complex{map.rotation.cos * unit, -map.rotation.sin * unit};
  path.require((abs(skew.re) < 7) & (abs(skew.im) < 7));
  const SinCos u = fast::sincos(map.unrectified ? skew.re : skew.re + map.u_0);
  const fast::SinhCosh v = fast::sinhcosh(skew.im);
  return off_sphere(map.gauss, path,
                    {u.cos, fma(v.sinh, map.crossing.cos, u.sin * map.crossing.sin),
                     fma(u.sin, map.crossing.cos, -v.sinh * map.crossing.sin)},
                    v.cosh);
}

Projected swiss_forward(const SwissObliqueMercator& map, HotPath& path, const Angle& lam, const Angle& phi) {
  const OnSphere place(map.gauss, path, lam, phi);
  const Local local = place.seen_from(map.aspect);
  return {{fast::atan2_right(local.east, abs(local.up)), map.scale},
          {across_mercator(path, local.north, place.length), map.scale}};
}

Located swiss_inverse(const SwissObliqueMercator& map, HotPath& path, const Scaled& x, const Scaled& y) {
  const Real along = x.times(1 / map.scale), across = y.times(1 / map.scale);
  path.require((abs(along) < 7) & (abs(across) < 7));
  const SinCos u = fast::sincos(along);
  const fast::SinhCosh v = fast::sinhcosh(across);
  const Global direction = map.aspect.to_global({u.sin, v.sinh, u.cos});
  return off_sphere(map.gauss, path, {abs(direction.x), direction.y, direction.z}, v.cosh);
}

Projected krovak_forward(const Krovak& map, HotPath& path, const Angle& lam, const Angle& phi) {
  const OnSphere place(map.gauss, path, lam, phi);
  const Local local = place.seen_from(map.aspect);
  const Real off_axis = hypot(local.east, local.north);
  path.require((off_axis > 1e-6 * place.length) & (local.up > 0));
  // The radius is tan(c/2)ⁿ. With n near 1, it is the tangent itself times a factor near 1.
  const Real tangent = off_axis / (place.length + local.up);
  const Real radius = fma(tangent, fast::expm1((map.n - 1) * fast::log(tangent, tangent - 1)), tangent);
  const SinCos angle = fast::sincos(map.n * fast::atan2_right(-local.east, abs(local.north)));
  if (!map.modified) {
    return {{radius * angle.sin, map.sign * map.equator_radius},
            {radius * angle.cos, map.sign * map.equator_radius}};
  }
  const Complex plain = {map.equator_radius * radius * angle.cos, map.equator_radius * radius * angle.sin};
  const Complex grid = plain - Krovak::correction(plain);
  return {{grid.im, map.sign}, {grid.re, map.sign}};
}

Located krovak_inverse(const Krovak& map, HotPath& path, const Scaled& x, const Scaled& y) {
  Complex grid = {y.times(map.sign * map.inverse_stretch), x.times(map.sign * map.inverse_stretch)};
  if (map.modified) grid = grid + Krovak::correction(grid);
  const Real radius = hypot(grid.re, grid.im) * (1 / map.equator_radius);
  path.require((radius > 1e-6) & (radius < 1e3));
  const Real tangent = fma(radius, fast::expm1((1 / map.n - 1) * fast::log(radius, radius - 1)), radius);
  const SinCos bearing = fast::sincos(fast::atan2(grid.im, grid.re) * (1 / map.n));
  const Real chord = -2 * tangent;
  const Global direction =
      map.aspect.to_global({chord * bearing.sin, chord * bearing.cos, fma(-tangent, tangent, 1)});
  return off_sphere(map.gauss, path, {abs(direction.x), direction.y, direction.z}, fma(tangent, tangent, 1));
}

}  // namespace

std::vector<GeneralVariant> oblique_variants() {
  return {general_variant<ObliqueStereographic, stereographic_forward, stereographic_inverse>(),
          general_variant<ObliqueMercator, hotine_forward, hotine_inverse>(),
          general_variant<SwissObliqueMercator, swiss_forward, swiss_inverse>(),
          general_variant<Krovak, krovak_forward, krovak_inverse>()};
}

}  // namespace warpsmith::projections
