// transform_geometry as a C++ program calls it, on structures that it fills itself.
#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "warpsmith/geometry.h"

namespace warpsmith {
namespace {

TEST(Geometry, TakesAndGivesTheStructuresOfTheCInterface) {
  const std::array<double, 4> numbers = {2, 49, 2, 95};
  bool released = false;
  {
    const std::shared_ptr<const void> buffer(numbers.data(), [&](const void*) { released = true; });
    ArrowSchema schema{};
    ArrowArray array{};
    ArrowField{
        .format = "+w:2", .metadata = {{"ARROW:extension:name", "geoarrow.point"}}, .children = {{"g", "xy"}}}
        .export_to(&schema);
    ArrowValues{.length = 2, .buffers = {nullptr}, .children = {{.length = 4, .buffers = {nullptr, buffer}}}}
        .export_to(&array);
    const Transformer utm = Transformer::from_crs("EPSG:4326", "EPSG:32631");

    const ArrowField field = ArrowField::take(&schema);
    const GeometryResult result = transform_geometry(utm, field, ArrowValues::take(&array), {.boxes = true});
    result.field.export_to(&schema);
    result.values.export_to(&array);

    // PROJ's value.
    EXPECT_NEAR(static_cast<const double*>(array.children[0]->buffers[1])[0], 426857.98771728, 1e-6);
    EXPECT_NEAR(result.boxes[0].ymax, 5427937.52346492, 1e-6);
    EXPECT_EQ(result.failed_vertices, 1);
    EXPECT_EQ(result.first_failed_row, 1);
    EXPECT_TRUE(ArrowField::take(&schema).metadata.at(1).second.find("UTM zone 31N") != std::string::npos);
    EXPECT_THROW(ArrowField::take(&schema), InvalidInput);

    // A receiver may keep a child after it has released the parent.
    const ArrowValues child = ArrowValues::take(array.children[0]);
    array.release(&array);
    EXPECT_TRUE(std::isinf(static_cast<const double*>(child.buffers[1].get())[2]));
  }
  EXPECT_TRUE(released);
}

TEST(Geometry, RefusesArraysThatContradictTheirType) {
  const Transformer utm = Transformer::from_crs("EPSG:4326", "EPSG:32631");
  const auto borrowed = [](const auto& array) {
    return std::shared_ptr<const void>(array.data(), [](const void*) {});
  };
  const std::array<double, 4> numbers = {2, 49, 2, 49};
  const ArrowField pairs{.format = "+w:2", .children = {{"g", "xy"}}},
      lines{.format = "+l", .children = {pairs}};
  const ArrowValues points{.length = 2,
                           .buffers = {nullptr},
                           .children = {{.length = 4, .buffers = {nullptr, borrowed(numbers)}}}};
  for (const std::array<std::int32_t, 3>& offsets :
       {std::array{0, 1, 3}, {-1, 0, 2}, {2, 1, 0}, {0, 99, 2}}) {
    const ArrowValues list{.length = 2, .buffers = {nullptr, borrowed(offsets)}, .children = {points}};
    EXPECT_THROW(transform_geometry(utm, lines, list, {.boxes = true}), InvalidInput);
    const ArrowValues binary{.length = 2, .buffers = {nullptr, borrowed(offsets), borrowed(numbers)}};
    EXPECT_THROW(transform_geometry(utm, {"z"}, binary), InvalidInput);
  }
  ArrowValues longer = points;
  longer.offset = 1;
  EXPECT_THROW(transform_geometry(utm, pairs, longer), InvalidInput);
  EXPECT_THROW(transform_geometry(utm, lines, points), InvalidInput);
}

}  // namespace
}  // namespace warpsmith
