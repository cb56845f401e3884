// The C++ interface of Geod and of the derivatives, as compiled code. test/python holds the sweeps.
#include <geodesic.h>
#include <gtest/gtest.h>

#include <cmath>

#include "warpsmith/derivatives.h"
#include "warpsmith/geod.h"

namespace warpsmith::test {
namespace {

geod_geodesic oracle_of(const Geod& geod) {
  geod_geodesic oracle;
  geod_init(&oracle, geod.a(), geod.f());
  return oracle;
}

TEST(Geod, SolvesBothProblemsAsLibprojDoes) {
  const std::vector<double> lon1 = {-73.8, 0, 10}, lat1 = {40.6, 30, 90};
  const std::vector<double> lon2 = {103.9, 179.8, 40}, lat2 = {1.4, -29.9, 20};
  std::vector<double> azimuth(3), back_azimuth(3), distance(3), lon(3), lat(3);

  const Geod wgs84("WGS84");
  wgs84.inv().run({lon1, lat1, lon2, lat2}, {azimuth, back_azimuth, distance});
  wgs84.fwd().run({lon1, lat1, azimuth, distance}, {lon, lat, back_azimuth});

  const geod_geodesic oracle = oracle_of(wgs84);
  for (std::size_t i = 0; i < lon.size(); ++i) {
    double length = 0, departure = 0;
    geod_inverse(&oracle, lat1[i], lon1[i], lat2[i], lon2[i], &length, &departure, nullptr);
    EXPECT_NEAR(distance[i], length, 2e-8);
    EXPECT_NEAR(azimuth[i], departure, 1e-10);
    EXPECT_NEAR(lon[i], lon2[i], 2e-13);
    EXPECT_NEAR(lat[i], lat2[i], 2e-13);
  }
}

TEST(Geod, MeasuresIntermediatePointsAndRings) {
  const Geod geod;
  std::vector<double> lon(5), lat(5);
  geod.intermediate(170, 10, -150, 60, {lon, lat});
  const geod_geodesic oracle = oracle_of(geod);
  double whole = 0;
  geod_inverse(&oracle, 10, 170, 60, -150, &whole, nullptr, nullptr);
  const std::vector<std::int64_t> offsets = {0, 2, 2, 5};
  const std::vector<double> lengths = geod.line_lengths({lon, lat, offsets});
  ASSERT_EQ(lengths.size(), 3);
  EXPECT_NEAR(lengths[0], whole / 4, 2e-8);
  EXPECT_EQ(lengths[1], 0);
  EXPECT_NEAR(lengths[2], whole / 2, 2e-8);

  const std::vector<double> x = {0, 90, 0}, y = {0, 0, 90};
  EXPECT_NEAR(geod.ring_measures({x, y})[0].area, geod.total_area() / 8, 0.1);
}

TEST(ColumnFunction, RefusesArraysThatDoNotFit) {
  std::vector<double> two(2), three(3);
  const ColumnFunction distance = Geod().distance();
  EXPECT_THROW(distance.run({two, two, two}, {two}), InvalidInput);
  EXPECT_THROW(distance.run({two, two, two, two}, {three}), InvalidInput);
  EXPECT_THROW(Geod().inv().run({two, two, two, two}, {two, two, two}), InvalidInput);
}

TEST(Derivatives, AreThoseOfMercatorsFormula) {
  const auto mercator = Transformer::from_pipeline("+proj=merc +R=2");
  const std::vector<double> lon = {1}, lat = {1};
  std::vector<double> dx_dlon(1), dx_dlat(1), dy_dlon(1), dy_dlat(1);

  const ColumnFunction slopes = jacobian(mercator, {.radians = true});
  slopes.run({lon, lat}, {dx_dlon, dx_dlat, dy_dlon, dy_dlat});

  EXPECT_EQ(dx_dlon[0], 2);
  EXPECT_EQ(dx_dlat[0], 0);
  EXPECT_EQ(dy_dlon[0], 0);
  EXPECT_NEAR(dy_dlat[0], 2 / std::cos(1.0), 1e-14);
}

}  // namespace
}  // namespace warpsmith::test
