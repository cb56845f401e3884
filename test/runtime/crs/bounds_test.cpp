// The property that transform_bounds promises. Its agreement with PROJ is in lookup_test.cpp.
#include <algorithm>
#include <cmath>

#include "test/support/crs_oracle.h"

namespace warpsmith::test {
namespace {

/// The documented margin, as a share of the result's width and height.
constexpr double margin = 3.0 / (22 * 22);

void expect_image_within_bounds(const Transformer& transformer, const Bounds& box, bool geographic) {
  const PointSet images = transformed(transformer, scatter(box, 3000), {.backend = Backend::cpu});
  const auto finite = std::ranges::count_if(images.x, [](double x) { return std::isfinite(x); });
  // The search may miss a sliver of a box that otherwise has no image.
  if (finite < 10) return;
  const Bounds found = transformer.transform_bounds(box);
  const double width = found.xmax - found.xmin + (found.xmin > found.xmax ? 360 : 0),
               height = found.ymax - found.ymin;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (!std::isfinite(images.x[i])) continue;
    double across = images.x[i] - (found.xmin + width / 2);
    if (geographic) across = std::remainder(across, 360);
    ASSERT_TRUE(std::abs(across) <= (0.5 + margin) * width &&
                std::abs(images.y[i] - found.ymin - height / 2) <= (0.5 + margin) * height)
        << images.x[i] << " " << images.y[i] << " is outside " << found.xmin << " " << found.ymin << " "
        << found.xmax << " " << found.ymax << ", the bounds of " << box.xmin << " " << box.ymin << " "
        << box.xmax << " " << box.ymax;
  }
}

TEST(Bounds, HoldTheImageOfEveryPointInside) {
  const Bounds world = {-180, -90, 180, 90}, polar = {-4e6, -4e6, 4e6, 4e6},
               disk = {-5.5e6, -5.5e6, 5.5e6, 5.5e6};
  const char* himawari = "+proj=geos +h=35785863 +lon_0=140.7 +datum=WGS84";
  const std::tuple<const char*, const char*, Bounds> jobs[] = {
      {"EPSG:4326", "EPSG:3035", world},
      {"EPSG:4326", "+proj=ortho +lat_0=40 +lon_0=-30 +datum=WGS84", world},
      {"EPSG:4326", "+proj=moll +lon_0=150 +datum=WGS84", world},
      {"EPSG:4326", himawari, world},
      {himawari, "EPSG:4326", disk},
      {"ESRI:54009", "EPSG:4326", {-1.9e7, -9.5e6, 1.9e7, 9.5e6}},
      {"EPSG:3413", "EPSG:4326", polar},
      {"EPSG:3413", "EPSG:3857", polar},
      {"EPSG:3031", "EPSG:6933", polar}};
  for (const auto& [source, target, whole] : jobs) {
    SCOPED_TRACE(std::string(source) + " to " + target);
    const Transformer transformer = Transformer::from_crs(source, target);
    const bool geographic = target == std::string("EPSG:4326");
    expect_image_within_bounds(transformer, whole, geographic);
    const PointSet corners = scatter(whole, 80);
    for (std::size_t i = 0; i < corners.size(); i += 2) {
      const auto [xmin, xmax] = std::minmax(corners.x[i], corners.x[i + 1]);
      const auto [ymin, ymax] = std::minmax(corners.y[i], corners.y[i + 1]);
      expect_image_within_bounds(transformer, {xmin, ymin, xmax, ymax}, geographic);
    }
  }
}

TEST(Bounds, OfAFullDiskReachItsLimb) {
  // From a height h above a sphere of radius R, the horizon is acos(R / (R + h)) away.
  const double limb = std::acos(6371000.0 / (6371000 + 35785863)) * 180 / M_PI;
  const Bounds found =
      Transformer::from_pipeline("+proj=geos +h=35785863 +lon_0=140 +R=6371000")
          .transform_bounds({-5.5e6, -5.5e6, 5.5e6, 5.5e6}, 21, {.direction = Direction::inverse});
  EXPECT_NEAR(found.xmin, 140 - limb, 0.1);
  EXPECT_NEAR(found.xmax, 140 + limb - 360, 0.1);
  EXPECT_NEAR(found.ymax, limb, 0.1);
}

}  // namespace
}  // namespace warpsmith::test
