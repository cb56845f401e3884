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
#include "projections/families/shared/far_geodesics.h"
#include "projections/math/least_squares.h"
#include "projections/math/polynomials.h"

namespace warpsmith::projections {
namespace {

/// In radii: the length of the geodesics, and the part of either plane that they are sure to cover.
constexpr double fan_length = 0.25, reach = 0.24;
constexpr int fan_rays = 12, ray_points = 10, taylor_terms = 20;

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
  // For each power of ρ², these powers of b keep P and Q within a nanometre.
  const int extra = is_flatter_than_earth(ellipsoid);
  const Monomials p_terms({8, 8, 6, 5, 4, 3, 3, 2}, extra), q_terms({9, 8, 7, 6, 5, 4, 4, 3}, extra);
  const auto fitted = [&](const Monomials& terms, bool is_p) {
    std::vector<std::vector<double>> rows;
    std::vector<double> changes;
    for (std::size_t n = 0; n < from.size(); ++n) {
      const double a = from[n].re.value(), b = from[n].im.value();
      rows.push_back(terms.at(a * a + b * b, b, is_p ? a : 1));
      changes.push_back((is_p ? to[n].re - from[n].re : to[n].im - from[n].im).value());
    }
    return terms.sum(rho2, place.im, as_uniforms(least_squares(rows, changes)));
  };
  return {fma(place.re, fitted(p_terms, true), place.re), place.im + fitted(q_terms, false)};
}

}  // namespace

Projected NearGeodesics::fast_forward(HotPath& path, const Angle& lam, const Angle& phi) const {
  const SinCos across = lam.sincos(), along = phi.sincos();
  const Real x = along.cos * across.cos, up = fma(origin_.sin, along.sin, origin_.cos * x);
  const Mask near = up > 1 / sqrt(1 + square(reach));
  Planar image{0, 0, !near};
  when(near, {image.x, image.y}, [&] {
    const Fan fan(ellipsoid_, origin_, radius_);
    const Real per_up = 1 / up;
    const Real a = along.cos * across.sin * per_up,
               b = fma(origin_.cos, along.sin, -origin_.sin * x) * per_up;
    const auto [east, north] = through(fan.normals, fan.map, ellipsoid_, {a, b}, fma(a, a, b * b));
    image.x = east, image.y = north;
  });
  if (radius_ == Radius::length) {
    region(Frequency::fallback, !near, {image.x, image.y, image.failed},
           [&] { image = equidistant_image(ellipsoid_, origin_, across, along); });
  }
  path.require(!image.failed);
  return {{image.x}, {image.y}};
}

Located NearGeodesics::fast_inverse(HotPath& path, const Scaled& x, const Scaled& y) const {
  if (radius_ == Radius::length) return equidistant_place(ellipsoid_, origin_, path, x, y);
  const Complex place = {x.get(), y.get()};
  const Real rho2 = squared_length(place);
  path.require(rho2 < square(reach));
  const Fan fan(ellipsoid_, origin_, radius_);
  const auto [a, b] = through(fan.map, fan.normals, ellipsoid_, place, rho2);
  const Bearing bearing(path, {fma(-origin_.sin, b, origin_.cos), a, fma(origin_.cos, b, origin_.sin)});
  return {bearing.longitude, bearing.latitude};
}

}  // namespace warpsmith::projections
