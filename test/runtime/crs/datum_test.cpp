// Datum steps, grids and the choice of operation, against libproj on the CPU.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "projections/body/body.h"
#include "projections/select/chooser.h"
#include "projections/select/stage_loop.h"
#include "runtime/crs/libproj.h"
#include "test/support/crs_oracle.h"
#include "test/support/datum_cases.h"
#include "test/support/portable_cases.h"
#include "warpsmith/body.h"

namespace warpsmith::test {
namespace {

const TransformOptions on_cpu = {.backend = Backend::cpu}, in_reference = {.backend = Backend::reference};

TEST(Datums, StepsMatchProj) { expect_datum_steps_match_proj(on_cpu, 2001); }
TEST(Datums, GridsMatchProj) { expect_grid_steps_match_proj(on_cpu, 20001); }
TEST(Datums, ModelsMatchProj) { expect_models_match_proj(on_cpu, 5001); }
TEST(Datums, ChoicesMatchProj) { expect_choices_match_proj(on_cpu, 20001); }

TEST(Datums, TheReferenceMatchesProj) {
  expect_datum_steps_match_proj(in_reference, 50);
  expect_grid_steps_match_proj(in_reference, 200);
  expect_models_match_proj(in_reference, 100);
  expect_choices_match_proj(in_reference, 200);
}

TEST(Datums, AnEpochIsATimeForEveryPoint) {
  const auto transformer = Transformer::from_crs("EPSG:7912", "EPSG:7931");
  PointSet points = scatter({0, 40, 20, 60}, 100);
  points.z.assign(100, 300);
  const PointSet ours = transformed(transformer, points, {.epoch = 2023.5, .backend = Backend::cpu});
  EXPECT_GT(disagreement(ours, transformed(transformer, points, on_cpu), true).metres, 0.1);
  points.t.assign(100, 2023.5);
  EXPECT_TRUE(agree(points, ours, CrsOracle("EPSG:7912", "EPSG:7931").transformed(points), true, 1e-6));
}

TEST(Datums, EveryEpochSharesOneBodyAndGivesTheBitsOfAColumnOfTimes) {
  const auto transformer = Transformer::from_crs("EPSG:7912", "EPSG:7931");
  const auto graph = [&](double epoch) {
    return transformer.body({.epoch = epoch}, {"cpu", {}, 3}).traced().graph;
  };
  EXPECT_EQ(graph(2001), graph(2024.25));
  PointSet points = scatter({0, 40, 20, 60}, 100);
  points.z.assign(100, 300);
  for (const double epoch : {1995.0, 2030.5, 1995.0}) {
    PointSet dated = points;
    dated.t.assign(100, epoch);
    EXPECT_EQ(transformed(transformer, points, {.epoch = epoch, .backend = Backend::cpu}).x,
              transformed(transformer, dated, on_cpu).x);
  }
}

TEST(Datums, TheStageLoopGivesWhatEachCandidateGivesAlone) {
  using namespace projections;
  // Candidate i serves the longitudes from 6 + i to 7 + i. Each has a shape of its own.
  Plan plan{.source_units = Units::radians, .target_units = Units::radians};
  ChoiceRules rules;
  std::string text = "+proj=pipeline";
  std::vector<std::string> texts;
  for (int i = 0; i < 7; ++i) {
    text += i % 2 == 0
                ? " +step +proj=hgridshift +grids=BETA2007.gsb"
                : " +step +inv +proj=vgridshift +grids=egm96_15.gtx +step +proj=push +v_3 +step +proj=cart "
                  "+step +proj=helmert +x=" +
                      std::to_string(i) + " +step +inv +proj=cart +step +proj=pop +v_3";
    texts.push_back(text);
    plan.candidates.push_back({plan_pipeline(text, runtime::proj_environment())});
    const Bounds box = {(6 + i) * degree.value(), 0, (7 + i) * degree.value(), 1};
    rules.regions.push_back({i, box, box});
  }
  plan.chooser = make_chooser(rules);
  ASSERT_TRUE(suits_stage_loop(plan));
  const Body body = trace_body(plan, {.columns = {.z_in = true, .z_out = true}}, {});

  PointSet points = scatter({5, 46, 14, 56}, 500), expected = points;
  points.z = expected.z = std::vector(500, 100.0);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const int candidate = static_cast<int>(points.x[i]) - 6;
    PointSet one = {{INFINITY}, {INFINITY}, {INFINITY}};
    if (candidate >= 0 && candidate < 7)
      one = CrsOracle(texts[candidate]).transformed({{points.x[i]}, {points.y[i]}, {100}});
    expected.x[i] = one.x[0], expected.y[i] = one.y[0], expected.z[i] = one.z[0];
  }
  const auto ours = run_on_host(body, {points.x, points.y, points.z});
  EXPECT_TRUE(agree(points, {ours[0], ours[1], ours[2]}, expected, true, 1e-6));
}

TEST(Datums, GeocentricEndsMatchProj) {
  PointSet places = scatter({-10, 35, 30, 70}, 1000);
  places.z.assign(1000, 120);
  const PointSet points = CrsOracle("EPSG:4979", "EPSG:4978").transformed(places);
  for (const char* target : {"EPSG:4979", "EPSG:4230"}) {
    const PointSet ours = transformed(Transformer::from_crs("EPSG:4978", target), points, on_cpu);
    EXPECT_TRUE(agree(points, ours, CrsOracle("EPSG:4978", target).transformed(points), true, 1e-6))
        << target;
  }
}

TEST(Datums, TheAxisAndTheCentreHaveCoordinates) {
  const PointSet points = {{0, 0, 0, 1e-3}, {0, 0, 0, 0}, {6356852, -6356852, 0, 6356852}};
  const PointSet ours =
      transformed(Transformer::from_pipeline("+proj=cart +ellps=GRS80 +inv"), points, on_cpu);
  const double b = 6356752.314140356;
  const PointSet expected = {
      {0, 0, 0, 0}, {90, -90, 90, 90 - 1e-3 / 111695.7}, {6356852 - b, 6356852 - b, -b, 6356852 - b}};
  EXPECT_TRUE(agree(points, ours, expected, true, 1e-6));
}

TEST(Datums, AMissingDeformationModelIsPassedOver) {
  const PointSet points = scatter({165, -48, 179, -34}, 50);
  const PointSet ours = transformed(Transformer::from_crs("EPSG:4326", "EPSG:8998"), points, in_reference);
  EXPECT_TRUE(agree(points, ours, CrsOracle("EPSG:4326", "EPSG:8998").transformed(points), true, 1e-6));
}

/// Two kinds of inverse are more exact than the linked PROJ's: that of cass, for which it stops iterating at
/// 1e-12 radians, and those for which releases before 9.7 use a short series of the authalic latitude.
double inverse_tolerance(const Transformer& transformer) {
  const auto has = [&](const std::string& family) {
    return transformer.operations()[0].pipeline.find("+proj=" + family + " ") != std::string::npos;
  };
  if (runtime::libproj::find_installation().version < 907 && (has("laea") || has("cea") || has("eqearth")))
    return 2e-3;
  return has("cass") ? 1e-5 : 1e-6;
}

/// WARPSMITH_SWEEP sets how many CRSs are tried.
TEST(Datums, RandomCrsMatchProj) {
  const char* wanted = std::getenv("WARPSMITH_SWEEP");
  std::vector<ListedCrs> all = list_epsg_crs();
  const std::size_t count = std::min<std::size_t>(wanted ? std::stoul(wanted) : 20, all.size());
  std::mt19937 random(6);
  const TransformOptions backwards = {.direction = Direction::inverse, .backend = Backend::cpu};
  int without_pipeline = 0, with_choice = 0, loosely = 0;
  double worst_forward = 0, worst_inverse = 0, worst_loose = 0;
  for (std::size_t i = 0; i < count; ++i) {
    std::swap(all[i], all[i + random() % (all.size() - i)]);
    const ListedCrs& crs = all[i];
    SCOPED_TRACE(crs.code);
    const CrsOracle theirs("EPSG:4326", crs.code);
    if (!theirs.exists()) {
      EXPECT_THROW(Transformer::from_crs("EPSG:4326", crs.code), Unsupported);
      ++without_pipeline;
      continue;
    }
    const auto ours = Transformer::from_crs("EPSG:4326", crs.code);
    const PointSet points = scatter(crs.area, 1000, i);
    const PointSet there = theirs.transformed(points), back = theirs.transformed(there, Direction::inverse);
    const PointSet our_there = transformed(ours, points, on_cpu),
                   our_back = transformed(ours, there, backwards);
    EXPECT_TRUE(agree(points, our_there, there, crs.geographic, 1e-6));
    EXPECT_TRUE(agree(there, our_back, back, true, inverse_tolerance(ours)));

    const bool loose = inverse_tolerance(ours) > 1e-6;
    loosely += loose;
    with_choice += std::ranges::count(ours.operations(), true, &OperationInfo::usable) > 1;
    worst_forward = std::max(worst_forward, disagreement(our_there, there, crs.geographic).metres);
    double& worst = loose ? worst_loose : worst_inverse;
    worst = std::max(worst, disagreement(our_back, back, true).metres);
  }
  fmt::print(
      "{} CRSs, {} with several candidates, {} that PROJ cannot transform to. Worst: forward {:.2g} m, "
      "inverse {:.2g} m, inverse of the {} exceptions {:.2g} m\n",
      count, with_choice, without_pipeline, worst_forward, worst_inverse, loosely, worst_loose);
}

}  // namespace
}  // namespace warpsmith::test
