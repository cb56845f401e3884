// What a user of an older libproj is told, and what does not depend on its version.
#include "runtime/crs/old_libproj.h"

#include <gmock/gmock.h>

#include "runtime/crs/libproj.h"

namespace warpsmith::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> warnings_of(const std::string& pipeline, int version) {
  return runtime::changed_formula_warnings(runtime::look_up_pipeline(pipeline, {}).plan, version);
}

TEST(OldLibproj, AChangedFormulaIsNamedUntilTheReleaseThatChangedIt) {
  EXPECT_THAT(warnings_of("+proj=eqc +ellps=WGS84", 907),
              ElementsAre(AllOf(HasSubstr("eqc"), HasSubstr("9.7"), HasSubstr("9.8"))));
  EXPECT_THAT(warnings_of("+proj=eqc +ellps=WGS84", 908), IsEmpty());
  EXPECT_THAT(warnings_of("+proj=eqc +R=6371000", 901), IsEmpty());
  EXPECT_THAT(warnings_of("+proj=gnom +ellps=WGS84", 901), ElementsAre(HasSubstr("gnom")));
  EXPECT_THAT(warnings_of("+proj=gnom +ellps=WGS84", 902), IsEmpty());
  EXPECT_THAT(warnings_of("+proj=laea +ellps=WGS84", 901), IsEmpty());
  EXPECT_THAT(warnings_of("+proj=pipeline +step +inv +proj=laea +ellps=WGS84", 906),
              ElementsAre(HasSubstr("2 mm")));
}

TEST(OldLibproj, ALookUpWarnsForTheLinkedVersion) {
  EXPECT_EQ(runtime::look_up_crs("EPSG:4326", "EPSG:4087", {}).warnings.size(),
            runtime::libproj::find_installation().version < 908);
}

// The operations are those that PROJ 9.1.1 makes.
TEST(OldLibproj, AMisreadCrsIsNamed) {
  const auto warnings = [](const char* crs, const char* name, const char* pipeline, int version = 901) {
    return runtime::misreading_warnings("EPSG:4326", crs, {.name = name, .pipeline = pipeline}, version);
  };
  EXPECT_THAT(warnings("+proj=ortho +alpha=12", "", "+proj=ortho", 904), ElementsAre(HasSubstr("+alpha")));
  EXPECT_THAT(warnings("+proj=ortho +alpha=12", "", "+proj=ortho +alpha=12", 905), IsEmpty());
  EXPECT_THAT(warnings("+proj=omerc +alpha=12", "", "+proj=omerc +alpha=12"), IsEmpty());
  EXPECT_THAT(warnings("+proj=merc +R_C", "", "+proj=merc"), ElementsAre(HasSubstr("+R_C")));
  const char* conic = "+proj=lcc +lat_0=44.2 +lon_0=0 +lat_1=44.9 +lat_2=0 +x_0=0 +y_0=0";
  EXPECT_THAT(warnings("+proj=lcc +lat_0=44.2 +lat_1=44.9", "", conic), ElementsAre(HasSubstr("parallel")));
  EXPECT_THAT(warnings("+proj=lcc +lat_0=44.2 +lat_1=44.9 +lat_2=0", "", conic), IsEmpty());
  EXPECT_THAT(warnings("EPSG:9311", "US National Atlas Equal Area",
                       "+proj=laea +lat_0=45 +lon_0=-100 +x_0=0 +y_0=0 +ellps=clrk66"),
              ElementsAre(HasSubstr("sphere")));
}

TEST(Lookup, SaysHowToGetAMissingGrid) {
  EXPECT_THAT(runtime::look_up_crs("EPSG:4326", "EPSG:27700", {}).warnings,
              Contains(AllOf(HasSubstr("pyproj sync --file uk_os_OSTN15_NTv2_OSGBtoETRS.tif"),
                             HasSubstr("https://cdn.proj.org/uk_os_OSTN15_NTv2_OSGBtoETRS.tif"))));
}

}  // namespace
}  // namespace warpsmith::test
