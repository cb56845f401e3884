// The shared helpers in quadruple precision: each series against the closed form or the integral that it
// expands, and geodesics against libproj's.
#include "projections/math/latitude.h"

#include <geodesic.h>
#include <gtest/gtest.h>

#include <random>

#include "projections/math/geodesic.h"
#include "projections/math/numerics.h"

namespace warpsmith::projections {
namespace {

using Kind = LatitudeSeries::Kind;

Ellipsoid with_third_flattening(double n) { return {1, 4 * Real(n) / square(1 + Real(n))}; }

/// The integral of the meridional radius, by Fourier analysis of 64 samples.
Real integrated_arc(const Ellipsoid& ellipsoid, const Real& phi) {
  constexpr int samples = 64;
  Real sum;
  for (int j = 0; j < samples; ++j) {
    const Real node = pi * (j + 0.5) / samples;
    Real weight = phi;
    for (int k = 1; k < 16; ++k) weight += cos(2 * k * node) * sin(2 * k * phi) / k;
    sum += weight * ellipsoid.meridional_radius(sin(node)) / samples;
  }
  return sum;
}

// What is left out is below 200 n⁷, so a coefficient of n⁶ that was wrong by 0.4 would show.
TEST(LatitudeSeries, AreExactToSixthOrder) {
  const Ellipsoid ellipsoid = with_third_flattening(2e-3);
  const AuthalicLatitude authalic(ellipsoid);
  for (const Real phi : {-1.5, -0.7, 0.1, 0.45, 1.2}) {
    const Real chi = atan(sinh(ConformalLatitude(ellipsoid).isometric(phi)));
    const Real mu = half_pi * integrated_arc(ellipsoid, phi) / integrated_arc(ellipsoid, half_pi);
    const Real xi = asin(authalic.q(sin(phi)) / authalic.q_pole);
    const std::tuple<Kind, Real, Real> cases[] = {
        {Kind::geodetic_to_conformal, phi, chi},  {Kind::conformal_to_geodetic, chi, phi},
        {Kind::geodetic_to_rectifying, phi, mu},  {Kind::rectifying_to_geodetic, mu, phi},
        {Kind::geodetic_to_authalic, phi, xi},    {Kind::authalic_to_geodetic, xi, phi},
        {Kind::conformal_to_rectifying, chi, mu}, {Kind::rectifying_to_conformal, mu, chi}};
    for (const auto& [kind, from, to] : cases) {
      EXPECT_NEAR((LatitudeSeries(kind, ellipsoid)(from) - to).value(), 0, 200 * 1.28e-19)
          << static_cast<int>(kind);
    }
    EXPECT_NEAR((MeridianArc(ellipsoid).distance(phi) - integrated_arc(ellipsoid, phi)).value(), 0, 1e-18);
  }
}

TEST(Latitudes, IterationsConvergeInQuadruplePrecision) {
  const Ellipsoid flat = with_third_flattening(0.05);
  const ConformalLatitude conformal(flat);
  const AuthalicLatitude authalic(flat);
  for (const Real phi : {-1.5707, -0.7, 0.0, 1e-9, 1.2, 1.57079632}) {
    EXPECT_NEAR((conformal.from_isometric(conformal.isometric(phi)) - phi).value(), 0, 1e-32);
    const SinCos xi = authalic.authalic(phi);
    EXPECT_NEAR((authalic.geodetic(atan2(xi.sin, xi.cos)) - phi).value(), 0, 1e-32);
  }
  EXPECT_EQ(conformal.from_isometric(infinity).value(), half_pi.value());
}

TEST(Geodesics, AgreeWithLibprojUpToTheAntipode) {
  constexpr double a = 6378137, f = 1 / 298.257223563;
  geod_geodesic oracle;
  geod_init(&oracle, a, f);
  std::mt19937 generator(5);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (const double lat_0 : {0.0, 1e-7, 30.0, -60.0, 89.9}) {
    const Geodesics geodesics(1, f);
    const Geodesics::Parallel origin = geodesics.parallel(sincos(lat_0 * degree));
    std::vector<std::pair<double, double>> points = {{0, lat_0},      {1e-9, lat_0}, {180, -lat_0},
                                                     {179.7, -lat_0}, {90, 0},       {-179.9, 0},
                                                     {180, 10},       {0, -90},      {45, 90}};
    for (int i = 0; i < 20; ++i) {
      points.emplace_back(180 * unit(generator), 90 * unit(generator));
      points.emplace_back(179.5 + unit(generator) / 2, -lat_0 + unit(generator) / 10);
    }
    for (const auto& [lon, lat] : points) {
      SCOPED_TRACE(testing::Message() << lat_0 << " to " << lon << " " << lat);
      double distance = 0, reduced = 0, scale = 0;
      geod_geninverse(&oracle, lat_0, 0, lat, lon, &distance, nullptr, nullptr, &reduced, &scale, nullptr,
                      nullptr);
      const Geodesics::Path path = geodesics.between(origin, lon * degree, lat * degree);
      EXPECT_NEAR(a * geodesics.distance(path).value(), distance, 2e-8);
      EXPECT_NEAR(a * geodesics.reduced_length(path).value(), reduced, 1e-6);
      EXPECT_NEAR(geodesics.scale(path).value(), scale, 1e-12);

      const SinCos departure = normalized(path.departure().sin, path.departure().cos);
      const auto [lam, phi, arrival, failed] =
          geodesics.at_distance(origin, departure, geodesics.distance(path));
      EXPECT_FALSE(static_cast<bool>(failed));
      EXPECT_NEAR((phi - lat * degree).value(), 0, 1e-16);
      EXPECT_NEAR((sin((lam - lon * degree) / 2) * cos(phi)).value(), 0, 1e-16);
    }
  }
}

}  // namespace
}  // namespace warpsmith::projections
