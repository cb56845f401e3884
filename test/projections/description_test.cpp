// What Transformer::describe says of jobs whose nature is known from their definitions.
#include <gtest/gtest.h>

#include "warpsmith/transformer.h"

namespace warpsmith {
namespace {

using Kind = EndInfo::Kind;

/// The flags that are set: z and t for what is read, Z and T for what is changed.
std::string flags(const Description& job) {
  return std::string(job.reads_z ? "z" : "") + (job.changes_z ? "Z" : "") + (job.reads_t ? "t" : "") +
         (job.changes_t ? "T" : "");
}

std::string flags(const std::string& pipeline) {
  return flags(Transformer::from_pipeline(pipeline).describe());
}

TEST(Description, SaysWhatBecomesOfHeightsAndTimes) {
  EXPECT_EQ(flags("+proj=utm +zone=31"), "");
  EXPECT_EQ(flags("+proj=utm +zone=31 +vunits=ft"), "Z");
  EXPECT_EQ(flags("+proj=geogoffset +dh=3"), "Z");
  EXPECT_EQ(flags("+proj=cart"), "zZ");
  EXPECT_EQ(flags("+proj=helmert +x=1 +dx=0.1 +t_epoch=2000"), "zZt");
  EXPECT_EQ(flags("+proj=affine +toff=1"), "T");
  EXPECT_EQ(flags("+proj=axisswap +order=1,2,4,3"), "ZtT");
  // Between two 2-D CRSs the height is saved around the datum shift.
  EXPECT_EQ(flags(Transformer::from_crs("EPSG:4326", "EPSG:27700").describe()), "z");
}

TEST(Description, SaysWhatEachEndIs) {
  const Description utm = Transformer::from_crs("EPSG:4326", "EPSG:32631", {.always_xy = false}).describe();
  EXPECT_EQ(utm.input.kind, Kind::geographic);
  EXPECT_EQ(utm.input.turn, 360);
  EXPECT_TRUE(utm.input.latitude_first);
  EXPECT_EQ(utm.output.kind, Kind::projected);
  EXPECT_EQ(utm.output.turn, 0);

  const Transformer to_centre = Transformer::from_crs("EPSG:4979", "EPSG:4978");
  EXPECT_EQ(to_centre.describe().output.kind, Kind::geocentric);
  EXPECT_EQ(to_centre.describe(Direction::inverse).input.kind, Kind::geocentric);
  EXPECT_EQ(Transformer::from_crs("EPSG:4807", "EPSG:4275").describe().input.turn, 400);
  EXPECT_EQ(Transformer::from_pipeline("+proj=affine +xoff=1").describe().input.kind, Kind::unknown);
  EXPECT_EQ(Transformer::from_pipeline("+proj=merc +R=3396190").describe().input.semi_major_axis, 3396190);
}

}  // namespace
}  // namespace warpsmith
