#include "projections/families/shared/directions.h"

namespace warpsmith::projections {

Bearing::Bearing(HotPath& path, const Global& direction)
    : parallel(sqrt(fma(direction.x, direction.x, square(direction.y)))),
      longitude(fast::atan2(direction.y, direction.x)),
      latitude(fast::atan2_right(direction.z, parallel)) {
  path.require(parallel > 1e-7);
}

Located place_of(HotPath& path, const Global& unit, const RealFunction& geodetic) {
  const Bearing bearing(path, unit);
  const Series excess = Series::of(
      [&](const Real& cosine) { return geodetic(acos(cosine)) / sqrt(1 - square(cosine)) - 1; }, 0, 1, 1e-16);
  return {bearing.longitude, excess.stretch(unit.z, bearing.parallel)};
}

Stereogram::Stereogram(HotPath& path, const Scaled& x, const Scaled& y, const Real& scale) {
  const Real east = x.times(2 / scale), north = y.times(2 / scale), chord2 = fma(east, east, square(north));
  path.require(chord2 < 1e6);
  local = {east, north, fma(chord2, -0.25, 1)};
  length = fma(chord2, 0.25, 1);
}

Real stereographic_colatitude(const ConformalLatitude& conformal, const Real& radius) {
  const auto colatitude = [&](const Real& r) { return half_pi - conformal.from_tangent(1 / r - r / 4); };
  return Series::excess(colatitude, 2, 5e-17).odd(radius);
}

OnSphere::OnSphere(const GaussSphere& gauss, HotPath& path, const Angle& lam, const Angle& phi)
    : longitude(fast::sincos(gauss.exponent * lam.radians())) {
  const fast::SinhCosh psi = fast::sinhcosh(path.smooth(phi, [&gauss](const SinCos& angle) {
    return fma(gauss.exponent, by_series::isometric(gauss.conformal.ellipsoid, angle), gauss.shift);
  }));
  height = psi.sinh;
  length = psi.cosh;
}

Located off_sphere(const GaussSphere& gauss, HotPath& path, const Global& direction, const Real& length) {
  const Bearing bearing(path, direction);
  const Real phi =
      path.smooth(asinh_of_slope(direction.z, bearing.parallel, length), [&gauss](const Real& psi) {
        return by_series::from_isometric(gauss.conformal.ellipsoid,
                                         (psi - gauss.shift) * (1 / gauss.exponent));
      });
  return {bearing.longitude * (1 / gauss.exponent), phi};
}

Real across_mercator(HotPath& path, const Real& across, const Real& length) {
  path.require(abs(across) < 0.8 * length);
  return fast::log_ratio(length + across, length - across) / 2;
}

}  // namespace warpsmith::projections
