// Take a point's normal in the axes of the origin, and divide its east and north by its up. That is the
// gnomonic map of a sphere, and near the origin it is almost the map that is wanted. What remains is smooth,
// has no singularity at a pole, and is its own mirror image, so with ρ² = a² + b² it is
//
//   (a, b) ↦ (a + a·P(ρ², b), b + Q(ρ², b))
//
// in either direction. P and Q are found by least squares, from points along a fan of geodesics.
//
// The geodesics come from their Taylor series, which is far quicker than solving for each point. On the
// ellipsoid x² + y² + k·z² = 1, let q = x² + y² + k²z² be the square of the gradient. Joachimsthal's constant
// is J = q·(x′² + y′² + k·z′²), and then
//
//   x″ = −J·x / q²     y″ = −J·y / q²     z″ = −J·k·z / q²     m″ = −k·m / q²
//
// The last is Jacobi's equation. Its two solutions are the reduced length and the geodesic scale, whose ratio
// is the gnomonic radius (Karney 2013, section 8).
#include "projections/families/shared/near_geodesics.h"

#include "emit/trace/tracer.h"
#include "projections/families/shared/directions.h"
#include "projections/math/least_squares.h"

namespace warpsmith::projections {
namespace {

/// In radii: the length of the geodesics, and the part of either plane that they are sure to cover.
constexpr double fan_length = 0.25, reach = 0.24;
constexpr int fan_rays = 12, ray_points = 10, taylor_terms = 20;

/// For each power of ρ², how many powers of b keep P and Q within a nanometre on the Earth.
using RowLengths = std::array<int, 8>;
constexpr RowLengths p_rows = {8, 8, 6, 5, 4, 3, 3, 2}, q_rows = {9, 8, 7, 6, 5, 4, 4, 3};
/// An ellipsoid that is flatter than the Earth's gets one more in each row.
constexpr double earths_es = 0.0069;

/// The Taylor series of x, y, z, the reduced length and the scale, in the length of a geodesic.
std::array<Quads, 5> taylor_series(const Ellipsoid& ellipsoid, const SinCos& origin, const SinCos& azimuth) {
  const Quad k = 1 / ellipsoid.one_es.quad(), s = origin.sin.quad(), c = origin.cos.quad(),
             north = azimuth.cos.quad(), normal = ellipsoid.normal_radius(origin.sin).quad();
  std::array<Quads, 5> series = {Quads{normal * c, -s * north}, Quads{0, azimuth.sin.quad()},
                                 Quads{normal * s / k, c * north}, Quads{0, 1}, Quads{1, 0}};
  const Quads& z = series[2];
  const Quad joachimsthal = normal * normal * (1 + (k - 1) * z[1] * z[1]);
  const std::array factors = {joachimsthal, joachimsthal, joachimsthal * k, k, k};
  const auto product_term = [](const Quads& a, const Quads& b, int n) {
    Quad sum = 0;
    for (int i = 0; i <= n; ++i) sum += a[i] * b[n - i];
    return sum;
  };
  Quads q, per_q2;
  for (int n = 0; n + 2 < taylor_terms; ++n) {
    q.push_back((n == 0) + (k * k - k) * product_term(z, z, n));
    // The terms of q⁻² follow from q·(q⁻²)′ = −2q′·q⁻².
    Quad sum = 0;
    for (int i = 1; i <= n; ++i) sum += (n + i) * q[i] * per_q2[n - i];
    per_q2.push_back(n == 0 ? 1 / (q[0] * q[0]) : -sum / (n * q[0]));
    for (std::size_t i = 0; i < series.size(); ++i)
      series[i].push_back(-factors[i] * product_term(series[i], per_q2, n) / ((n + 1) * (n + 2)));
  }
  return series;
}

/// Points of the eastern half of the disc, in the plane of the normals and in that of the map.
struct Fan {
  Fan(const Ellipsoid& ellipsoid, const SinCos& origin, NearGeodesics::Radius radius) {
    const Quads azimuths = chebyshev_nodes(fan_rays), lengths = chebyshev_nodes(2 * ray_points);
    for (const Quad cosine : azimuths) {
      const SinCos azimuth = {sqrt(Real::uniform(1 - cosine * cosine)), Real::uniform(cosine)};
      const std::array<Quads, 5> series = taylor_series(ellipsoid, origin, azimuth);
      for (int i = 0; i < ray_points; ++i) {
        const Quad length = fan_length * lengths[i];
        const auto at = [&](int which) {
          Quad sum = 0;
          for (int n = taylor_terms; n-- > 0;) sum = sum * length + series[which][n];
          return Real::uniform(sum);
        };
        const Real x = at(0), z = at(2) / ellipsoid.one_es, up = origin.cos * x + origin.sin * z;
        const Real rho = radius == NearGeodesics::Radius::length ? Real::uniform(length) : at(3) / at(4);
        normals.push_back({at(1) / up, (origin.cos * z - origin.sin * x) / up});
        map.push_back({rho * azimuth.sin, rho * azimuth.cos});
      }
    }
  }

  std::vector<Complex> normals, map;
};

/// The map that takes the points `from` to the points `to`, at a place whose ρ² is given.
Complex through(const std::vector<Complex>& from, const std::vector<Complex>& to, const Ellipsoid& ellipsoid,
                const Complex& place, const Real& rho2) {
  const int extra = ellipsoid.es.value() > earths_es;
  const auto fitted = [&](const RowLengths& lengths, bool is_p) {
    std::vector<std::vector<double>> terms(from.size());
    std::vector<double> changes;
    for (std::size_t n = 0; n < from.size(); ++n) {
      const double a = from[n].re.value(), b = from[n].im.value();
      double first = is_p ? a : 1;
      for (const int length : lengths) {
        terms[n].push_back(first);
        for (int j = 1; j < length + extra; ++j) terms[n].push_back(terms[n].back() * b);
        first *= a * a + b * b;
      }
      changes.push_back((is_p ? to[n].re - from[n].re : to[n].im - from[n].im).value());
    }
    const std::vector<Real> coefficients = as_uniforms(least_squares(terms, changes));
    std::span<const Real> left = coefficients;
    std::vector<Real> rows;
    for (const int length : lengths) {
      rows.push_back(polynomial(place.im, left.first(length + extra)));
      left = left.subspan(length + extra);
    }
    return polynomial(rho2, rows);
  };
  return {fma(place.re, fitted(p_rows, true), place.re), place.im + fitted(q_rows, false)};
}

}  // namespace

Projected NearGeodesics::fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const {
  const Real longitude = lam.radians(), latitude = phi.radians();
  const SinCos across = lam.sincos(), along = phi.sincos();
  const Real x = along.cos * across.cos, up = fma(origin_.sin, along.sin, origin_.cos * x);
  const Mask near = up > 1 / sqrt(1 + square(reach));
  Planar image{0, 0};
  when(near, {image.x, image.y}, [&] {
    const Fan fan(ellipsoid_, origin_, radius_);
    const Real per_up = 1 / up;
    const Real a = along.cos * across.sin * per_up,
               b = fma(origin_.cos, along.sin, -origin_.sin * x) * per_up;
    const auto [east, north] = through(fan.normals, fan.map, ellipsoid_, {a, b}, fma(a, a, b * b));
    image = {east, north};
  });
  region(Frequency::fallback, !near, {image.x, image.y, image.failed}, [&] {
    image = forward(longitude, latitude);
    image.failed |= !is_finite(image.x + image.y);
  });
  path.require(!image.failed);
  return {{image.x}, {image.y}};
}

Located NearGeodesics::fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const {
  const Complex place = {x.get(), y.get()};
  const Real rho2 = fma(place.re, place.re, square(place.im));
  const Mask near = rho2 < square(reach);
  Geodetic result{0, 0};
  when(near, {result.lam, result.phi, result.failed}, [&] {
    const Fan fan(ellipsoid_, origin_, radius_);
    const auto [a, b] = through(fan.map, fan.normals, ellipsoid_, place, rho2);
    HotPath inner(Point{});
    const Bearing bearing(inner, {fma(-origin_.sin, b, origin_.cos), a, fma(origin_.cos, b, origin_.sin)});
    result = {bearing.longitude, bearing.latitude, !inner.finish()};
  });
  region(Frequency::fallback, !near, {result.lam, result.phi, result.failed}, [&] {
    result = inverse(place.re, place.im);
    result.failed |= !is_finite(result.phi);
  });
  path.require(!result.failed);
  return {result.lam, result.phi};
}

}  // namespace warpsmith::projections
