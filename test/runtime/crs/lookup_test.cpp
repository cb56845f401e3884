// What a look-up lists, warns of and refuses, how its options narrow the choice, and the boxes around areas.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "base/files.h"
#include "runtime/crs/libproj.h"
#include "test/support/crs_oracle.h"
#include "test/support/grid_writer.h"
#include "test/support/refusal.h"

namespace warpsmith::test {
namespace {

using runtime::look_up_crs;
using runtime::look_up_pipeline;

const TransformOptions on_cpu = {.backend = Backend::cpu}, in_reference = {.backend = Backend::reference};

bool mentions(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos;
}

const OperationInfo& named(const std::vector<OperationInfo>& operations, const std::string& words) {
  return operations.at(
      std::ranges::find_if(operations, [&](auto& one) { return mentions(one.name, words); }) -
      operations.begin());
}

void expect_box(const std::optional<Bounds>& box, const Bounds& expected, double tolerance) {
  ASSERT_TRUE(box);
  EXPECT_NEAR(box->xmin, expected.xmin, tolerance);
  EXPECT_NEAR(box->ymin, expected.ymin, tolerance);
  EXPECT_NEAR(box->xmax, expected.xmax, tolerance);
  EXPECT_NEAR(box->ymax, expected.ymax, tolerance);
}

TEST(Lookup, ListsEachOperationWithItsAccuracyAreaAndGrids) {
  const auto lookup = look_up_crs("EPSG:31467", "EPSG:25832", {});
  const OperationInfo& grid = named(lookup.operations, "DHDN to ETRS89 (8)");
  EXPECT_EQ(grid.accuracy, 0.9);
  EXPECT_TRUE(grid.usable && !grid.ballpark && grid.area && mentions(grid.area_name, "Germany"));
  ASSERT_EQ(grid.grids.size(), 1);
  EXPECT_TRUE(grid.grids[0].available && mentions(grid.grids[0].name, "BETA2007"));
  const OperationInfo& lost = named(lookup.operations, "DHDN to ETRS89 (9)");
  EXPECT_FALSE(lost.usable || lost.grids.at(0).available);
  EXPECT_EQ(std::ranges::count(lookup.operations, true, &OperationInfo::usable),
            lookup.plan.candidates.size());
}

TEST(Lookup, WarnsOnceAndNamesTheMissingGrid) {
  const auto british = look_up_crs("EPSG:4326", "EPSG:27700", {}).warnings;
  ASSERT_EQ(british.size(), 1);
  EXPECT_TRUE(mentions(british[0], "uk_os_OSTN15_NTv2_OSGBtoETRS.tif")) << british[0];
  const auto ballpark = look_up_crs("EPSG:4326", "EPSG:4044", {}).warnings;
  ASSERT_EQ(ballpark.size(), 1);
  EXPECT_TRUE(mentions(ballpark[0], "ballpark")) << ballpark[0];
  EXPECT_TRUE(look_up_crs("EPSG:4326", "EPSG:32631", {}).warnings.empty());
  EXPECT_TRUE(look_up_crs("EPSG:4326", "EPSG:2154", {}).warnings.empty());
  // The missing grid is that of Baden-Württemberg, which lies south of this area.
  EXPECT_TRUE(
      look_up_crs("EPSG:31467", "EPSG:25832", {.area_of_interest = Bounds{8, 52, 10, 54}}).warnings.empty());
}

TEST(Lookup, RefusesByName) {
  testing::internal::CaptureStderr();
  EXPECT_REFUSED("unknown CRS 'EPSG:99999' (crs not found", look_up_crs("EPSG:4326", "EPSG:99999", {}));
  EXPECT_REFUSED("unknown CRS 'amersfoor' (the nearest name is 'Amersfoort')",
                 look_up_crs("EPSG:4326", "amersfoor", {}));
  EXPECT_REFUSED("unknown CRS 'wgs'", look_up_crs("wgs", "EPSG:3857", {}));
  EXPECT_REFUSED("is empty", look_up_crs(" ", "EPSG:4326", {}));
  EXPECT_REFUSED("is not a CRS", look_up_crs("urn:ogc:def:ellipsoid:EPSG::7030", "EPSG:4326", {}));
  EXPECT_REFUSED("no operation", look_up_crs("EPSG:4326", "EPSG:4044", {.allow_ballpark = false}));
  EXPECT_REFUSED("absent.gsb",
                 look_up_crs("+proj=longlat +ellps=intl +nadgrids=absent.gsb", "EPSG:4326", {}));
  EXPECT_REFUSED("area of interest",
                 look_up_crs("EPSG:4326", "EPSG:3857", {.area_of_interest = Bounds{0, 9, 1, 8}}));
  EXPECT_REFUSED("accuracy", look_up_crs("EPSG:4326", "EPSG:3857", {.accuracy = NAN}));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Lookup, OptionsNarrowTheChoiceAsInProj) {
  const PointSet points = scatter({-12, 30, 35, 72}, 3000);
  const PointSet unrestricted = CrsOracle("EPSG:4230", "EPSG:4326").transformed(points);
  for (const CrsOptions& options :
       {CrsOptions{.area_of_interest = Bounds{-9, 36, 3, 44}}, CrsOptions{.accuracy = 3},
        CrsOptions{.accuracy = 7, .allow_ballpark = false}}) {
    const PointSet ours =
        transformed(Transformer::from_crs("EPSG:4230", "EPSG:4326", options), points, in_reference);
    EXPECT_TRUE(
        agree(points, ours, CrsOracle("EPSG:4230", "EPSG:4326", options).transformed(points), true, 1e-6));
    EXPECT_GT(disagreement(ours, unrestricted, true).metres, 1);
  }
}

TEST(Lookup, AuthorityAxesChooseAlike) {
  PointSet points = scatter({22, -20, 85, 50}, 1000);
  const CrsOptions options = {.always_xy = false};
  const PointSet ours =
      transformed(Transformer::from_crs("EPSG:4230", "EPSG:4326", options), points, in_reference);
  EXPECT_TRUE(
      agree(points, ours, CrsOracle("EPSG:4230", "EPSG:4326", options).transformed(points), true, 1e-6));
}

TEST(Lookup, WarnsOfAMisspeltParameter) {
  const auto warnings = [](const char* crs) { return look_up_crs("EPSG:4326", crs, {}).warnings; };
  const std::vector<std::string> found = warnings("+proj=utm +zone=31 +elps=intl");
  ASSERT_EQ(found.size(), 1);
  EXPECT_NE(found[0].find("unknown parameter, +elps"), std::string::npos) << found[0];
  EXPECT_TRUE(warnings("+proj=utm +zone=31 +datum=WGS84 +units=m +no_defs +type=crs").empty());
}

TEST(Lookup, TakesBareCodesWholeNamesAndFormerNames) {
  const auto pipeline = [](const char* source, const char* target) {
    return look_up_crs(source, target, {}).operations.front().pipeline;
  };
  const std::string expected = pipeline("EPSG:4326", "EPSG:27700");
  EXPECT_EQ(pipeline("4326", " 27700\n"), expected);
  EXPECT_EQ(pipeline("wgs84", "OSGB36 / British National Grid"), expected);
  EXPECT_EQ(pipeline("WGS 84", "OSGB 1936 / British National Grid"), expected);
}

TEST(Lookup, AnInitStringNamesACrsWithItsLongitudeFirst) {
  const PointSet points = scatter({-10, 48, 4, 62}, 200);
  const PointSet expected = CrsOracle("EPSG:4326", "EPSG:27700").transformed(points);
  for (const bool always_xy : {true, false}) {
    const auto ours = Transformer::from_crs("+init=epsg:4326", "+init=epsg:27700", {.always_xy = always_xy});
    EXPECT_TRUE(agree(points, transformed(ours, points, in_reference), expected, false, 1e-6));
  }
}

TEST(Lookup, OnlyBestFailsThePointsOfAMissingGrid) {
  // Stuttgart, where the best operation has a missing grid, and Hanover.
  const PointSet points = {{3513000, 3550000}, {5404000, 5804000}};
  const auto strict = Transformer::from_crs("EPSG:31467", "EPSG:25832", {.only_best = true});
  const PointSet ours = transformed(strict, points, on_cpu);
  EXPECT_EQ(ours.x[0], INFINITY);
  EXPECT_NEAR(ours.x[1], CrsOracle("EPSG:31467", "EPSG:25832").transformed(points).x[1], 1e-6);
  EXPECT_TRUE(mentions(strict.warnings().at(0), "BWTA2017"));
}

TEST(Lookup, PinsByCodeNameOrPosition) {
  const auto all = look_up_crs("EPSG:4326", "EPSG:27700", {}).operations;
  const OperationInfo& wanted = named(all, "OSGB36 to WGS 84 (2)");
  const PointSet points = scatter({-6, 50, 1, 58}, 100);
  const PointSet theirs = CrsOracle(wanted.pipeline).transformed(points);
  for (const std::string& pin : {std::string("EPSG:1196"), std::string("OSGB36 to WGS 84 (2)"), wanted.name,
                                 std::to_string(&wanted - all.data())}) {
    const auto pinned = Transformer::from_crs("EPSG:4326", "EPSG:27700", {.operation = pin});
    EXPECT_TRUE(agree(points, transformed(pinned, points, in_reference), theirs, false, 1e-6)) << pin;
    EXPECT_EQ(std::ranges::count(pinned.operations(), true, &OperationInfo::usable), 1);
  }
  EXPECT_REFUSED("not among", look_up_crs("EPSG:4326", "EPSG:27700", {.operation = "EPSG:1133"}));
  EXPECT_REFUSED("positions", look_up_crs("EPSG:4326", "EPSG:27700", {.operation = "99"}));
  EXPECT_REFUSED("is part of",
                 look_up_crs("EPSG:4326", "EPSG:27700", {.operation = "British National Grid"}));
  EXPECT_REFUSED("OSTN15", look_up_crs("EPSG:4326", "EPSG:27700", {.operation = "EPSG:7710"}));
}

TEST(Lookup, ADamagedCandidateFailsOnlyItsOwnPoints) {
  const ExtraGrids grids;
  grids.add("fi_nls_ykj_etrs35fin.json", "{}");
  const auto transformer = Transformer::from_crs("EPSG:2393", "EPSG:3067");
  EXPECT_TRUE(mentions(transformer.warnings().back(), "fi_nls_ykj_etrs35fin.json"));
  EXPECT_EQ(transformed(transformer, {{3385000}, {6672000}}, on_cpu).x[0], INFINITY);
  EXPECT_LT(transformed(transformer, {{3385000}, {5672000}}, on_cpu).x[0], INFINITY);
}

TEST(Lookup, NoticesAGridThatIsInstalled) {
  const ExtraGrids grids;
  const auto usable = [] {
    return named(look_up_crs("EPSG:4277", "EPSG:4326", {}).operations, "(9)").usable;
  };
  EXPECT_FALSE(usable());
  grids.add("OSTN15_NTv2_OSGBtoETRS.gsb", ntv2_bytes({{-9, 49, 1, 12, 13, ripples(1)}}));
  EXPECT_TRUE(usable());
}

TEST(Lookup, CandidatesShareTheProjectionsAtTheirEnds) {
  // Helmert shifts and a ballpark, which differ in structure.
  const auto ptx_size = [](const std::string& operation, const char* strategy) {
    return Transformer::from_crs("EPSG:27700", "EPSG:32630", {.operation = operation})
        .ptx({.strategy = strategy})
        .size();
  };
  for (const char* strategy : {"native", "general"}) {
    EXPECT_LT(ptx_size("", strategy), ptx_size("EPSG:1314", strategy) * 3 / 2) << strategy;
  }
}

TEST(Lookup, CandidatesThatDifferInAGridShareTheirCode) {
  const ExtraGrids grids;
  const auto ptx_size = [] { return Transformer::from_crs("EPSG:4269", "EPSG:4152").ptx().size(); };
  int seed = 0;
  const auto add = [&](const char* state, double west, double south) {
    grids.add(fmt::format("{}hpgn.gsb", state), ntv2_bytes({{west, south, 0.25, 25, 21, ripples(++seed)}}));
  };
  add("al", -90, 30), add("ga", -86, 30), add("ms", -92, 30);
  const std::size_t with_three = ptx_size();
  add("co", -109, 36), add("ut", -115, 36), add("az", -115, 31), add("nm", -109, 31), add("ks", -102, 36);
  EXPECT_LT(ptx_size(), with_three * 3 / 2);

  // The made-up grids do not fill their operations' areas, so many points go on to a second or third.
  const PointSet points = scatter({-118, 28, -78, 44}, 20000);
  const PointSet ours = transformed(Transformer::from_crs("EPSG:4269", "EPSG:4152"), points, on_cpu);
  EXPECT_TRUE(agree(points, ours, CrsOracle("EPSG:4269", "EPSG:4152").transformed(points), true, 1e-6));
}

TEST(Lookup, Nad27GoesThroughTheRealGrids) {
  const char* gie = std::getenv("WARPSMITH_GIE_DIR");
  if (!gie) GTEST_SKIP() << "WARPSMITH_GIE_DIR is not set";
  const ExtraGrids grids;
  grids.add("conus", read_file(std::string(gie) + "/tests/conus"));
  grids.add("ntv2_0.gsb", read_file(std::string(gie) + "/tests/ntv2_0_downsampled.gsb"));
  const auto ours = Transformer::from_crs("EPSG:4267", "EPSG:4326");
  EXPECT_TRUE(named(ours.operations(), "NAD27 to WGS 84 (79)").usable);
  const CrsOracle theirs("EPSG:4267", "EPSG:4326");
  const PointSet points = scatter({-170, 10, -45, 85}, 30000);
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    EXPECT_TRUE(agree(points, transformed(ours, points, {.direction = direction, .backend = Backend::cpu}),
                      theirs.transformed(points, direction), true, 1e-6));
  }
}

TEST(Lookup, IsFirstChoiceSaysWhatTheChooserDoes) {
  for (const auto& [source, box] :
       {std::pair{"EPSG:4267", Bounds{165, 5, -45, 85}}, std::pair{"EPSG:4277", Bounds{-10, 48, 4, 62}}}) {
    const projections::Plan plan = look_up_crs(source, "EPSG:4326", {}).plan;
    const PointSet points = scatter(box, 150);
    for (std::size_t i = 0; i < points.x.size(); ++i) {
      projections::Point point = {points.x[i], points.y[i], 0, 0, false};
      int taken = -1;
      plan.chooser->apply(Direction::forward, point, [&](const auto& choice, auto& trial) {
        choice.apply(trial, {}, [&](int candidate, auto&) { taken = candidate; });
      });
      for (int candidate = 0; candidate < std::ssize(plan.candidates); ++candidate) {
        const bool first(
            plan.chooser->is_first_choice(Direction::forward, candidate, points.x[i], points.y[i]));
        ASSERT_EQ(first, candidate == taken) << points.x[i] << " " << points.y[i];
      }
    }
  }
}

TEST(Lookup, AreasAreKnownAtBothEnds) {
  const auto only = [](const runtime::Lookup& lookup) { return lookup.plan.candidates.at(0); };
  // The eastings of 0° and 6° on the equator, and the northing of 84° there, from cs2cs.
  const Bounds zone = {166021.443, 0, 833978.557, 9329005.182};
  const auto utm = only(look_up_crs("EPSG:4326", "EPSG:32631", {}));
  expect_box(utm.source_area, {0, 0, 6, 84}, 1e-9);
  expect_box(utm.target_area, zone, 1e-3);
  expect_box(only(look_up_crs("EPSG:4326", "EPSG:32631", {.always_xy = false})).source_area, {0, 0, 84, 6},
             1e-9);
  expect_box(only(look_up_crs("EPSG:4326", "EPSG:3832", {})).source_area, {98.69, -60, -68, 66.67}, 1e-9);
  expect_box(only(look_up_crs("EPSG:4326", "EPSG:4087", {})).source_area, {-180, -90, 180, 90}, 1e-9);
  EXPECT_FALSE(only(look_up_crs("+proj=longlat +R=6371000", "+proj=moll +R=6371000", {})).source_area);

  const auto piped = only(look_up_pipeline(
      "+proj=pipeline +step +proj=axisswap +order=2,1 +step +proj=unitconvert +xy_in=deg +xy_out=rad "
      "+step +proj=utm +zone=31 +ellps=WGS84",
      Bounds{0, 0, 6, 84}));
  expect_box(piped.source_area, {0, 0, 84, 6}, 1e-9);
  expect_box(piped.target_area, zone, 1e-3);
}

TEST(Lookup, IdentityFollowsTheFunction) {
  const auto identity = [](const char* target, const CrsOptions& options = {}) {
    return look_up_crs("EPSG:4326", target, options).plan.identity;
  };
  EXPECT_EQ(identity("EPSG:27700"), identity("epsg:27700"));
  EXPECT_NE(identity("EPSG:27700"), identity("EPSG:27700", {.only_best = true}));
  EXPECT_NE(identity("EPSG:32631"), identity("EPSG:32632"));
  EXPECT_EQ(look_up_pipeline("+proj=hgridshift +grids=BETA2007.gsb", {}).plan.identity, "");
}

TEST(Lookup, ThreadsMayLookUpAtOnce) {
  std::array<std::string, 4> pipelines;
  {
    std::vector<std::jthread> threads;
    threads.reserve(pipelines.size());
    for (std::size_t i = 0; i < pipelines.size(); ++i) {
      threads.emplace_back([&, i] {
        const auto survey = runtime::libproj::survey("EPSG:4326", fmt::format("EPSG:3261{}", i), {});
        pipelines[i] = survey.operations[0].info.pipeline;
      });
    }
  }
  for (std::size_t i = 0; i < pipelines.size(); ++i)
    EXPECT_TRUE(mentions(pipelines[i], fmt::format("zone=1{}", i)));
}

Bounds bounds(const char* source, const char* target, const Bounds& box, const CrsOptions& options = {}) {
  return Transformer::from_crs(source, target, options).transform_bounds(box, 21, in_reference);
}

TEST(Bounds, CrossTheAntimeridian) {
  const Bounds box = {6e5, 5.7e6, 8e5, 5.9e6};
  expect_box(Transformer::from_crs("EPSG:32660", "EPSG:4326").transform_bounds(box),
             {178.439, 51.372, -178.511, 53.240}, 1e-3);
  expect_box(bounds("EPSG:32660", "EPSG:4326", box, {.always_xy = false}),
             {51.372, 178.439, 53.240, -178.511}, 1e-3);
}

TEST(Bounds, GoAroundThePoles) {
  expect_box(bounds("EPSG:3413", "EPSG:4326", {-1e6, -1e6, 1e6, 1e6}), {-180, 76.999, 180, 90}, 1e-3);
  // A quadrant with the pole at its corner.
  const Bounds quadrant = bounds("EPSG:3031", "EPSG:4326", {-1e6, -1e6, 0, 0});
  expect_box(quadrant,
             {-180, -90, -90, CrsOracle("EPSG:3031", "EPSG:4326").transformed({{-1e6}, {-1e6}}).y[0]}, 1e-9);
}

TEST(Bounds, MatchProj) {
  struct Case {
    const char *source, *target;
    Bounds box;
  };
  constexpr double edge = 20037508.342789244;
  for (const auto& [source, target, box] : {
           Case{"EPSG:4326", "EPSG:27700", {-6, 50, 1, 58}},
           Case{"EPSG:4326", "EPSG:3832", {160, -40, -150, 10}},
           Case{"EPSG:4167", "EPSG:4326", {160, -55, -171, -25}},
           Case{"EPSG:3031", "EPSG:4326", {-2e6, -1e6, 1e6, 3e6}},
           Case{"EPSG:3857", "EPSG:4326", {-edge, -edge, edge, edge}},
           Case{"EPSG:4326", "EPSG:4258", {-180, -90, 180, 90}},
           Case{"EPSG:4326", "EPSG:3413", {-180, 60, 180, 90}},
       }) {
    SCOPED_TRACE(std::string(source) + " to " + target);
    expect_box(bounds(source, target, box), CrsOracle(source, target).bounds(box, 21), 1e-6);
  }
}

TEST(Bounds, FollowTheDirectionAndTheUnit) {
  const auto transformer = Transformer::from_pipeline("+proj=utm +zone=60 +ellps=WGS84");
  const double degree = std::acos(-1.0) / 180;
  expect_box(transformer.transform_bounds(
                 {6e5, 5.7e6, 8e5, 5.9e6}, 21,
                 {.direction = Direction::inverse, .radians = true, .backend = Backend::reference}),
             {178.439 * degree, 51.372 * degree, -178.511 * degree, 53.240 * degree}, 2e-5);
}

TEST(Bounds, RefuseWhatIsNoBox) {
  const auto transformer = Transformer::from_crs("EPSG:32631", "EPSG:4326");
  EXPECT_REFUSED("minimum first", transformer.transform_bounds({2, 0, 1, 1}));
  EXPECT_REFUSED("finite", transformer.transform_bounds({0, 0, NAN, 1}));
  EXPECT_REFUSED("densify", transformer.transform_bounds({0, 0, 1, 1}, 1));
  EXPECT_REFUSED("no point", transformer.transform_bounds({1e9, 0, 2e9, 1}, 21, in_reference));
}

}  // namespace
}  // namespace warpsmith::test
