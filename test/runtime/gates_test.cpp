// Verdicts from made-up measurements, and qualification files.
#include "runtime/strategy/gates.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/files.h"
#include "runtime/strategy/qualifications.h"
#include "test/support/environment.h"

namespace warpsmith::runtime {
namespace {

using Role = Implementation::Role;

/// Native takes 5 µs and 1 ns a point.
Timing timing(std::size_t size, std::array<double, 3> speedups, double cold_share = 0) {
  Timing result{size, cold_share};
  const double seconds = 5e-6 + 1e-9 * static_cast<double>(size);
  for (int i = 0; i < 3; ++i) result.wall[i] = {{.p50 = seconds}, {.p50 = seconds / speedups[i]}};
  return result;
}

constexpr std::array<double, 3> faster = {1.2, 1.06, 1.2}, even = {1, 1, 1}, slower = {0.9, 0.96, 0.9};

TEST(Gates, AGuardedVariantIsChosenFromTheSizeOnWhichItAlwaysWins) {
  const Verdict verdict = judge(Role::guarded, {.timings = {timing(1, faster), timing(100, {1.2, 1.04, 1.2}),
                                                            timing(1000, faster), timing(100'000, faster)}});
  EXPECT_TRUE(verdict.automatic && verdict.accelerated);
  EXPECT_EQ(verdict.min_elements, 1000U);
  EXPECT_TRUE(verdict.supports({.automatic = true, .min_elements = 1000}));
  EXPECT_FALSE(verdict.supports({.automatic = true, .min_elements = 999}));
}

TEST(Gates, AGuardedVariantMustWinOnBothClocksAtTheLargestSize) {
  Timing largest = timing(100'000, faster);
  largest.device = timing(100'000, even).wall;
  const Verdict verdict = judge(Role::guarded, {.timings = {timing(1, faster), largest}});
  EXPECT_FALSE(verdict.automatic || verdict.accelerated);
  EXPECT_EQ(verdict.losses, std::vector<std::string>{"1.00 times native's speed at size 100000"});
}

TEST(Gates, LosingOnColdPointsLeavesOnlyTheExplicitPolicy) {
  for (const Role role : {Role::guarded, Role::fitted}) {
    const Verdict verdict = judge(role, {.timings = {timing(100'000, faster), timing(100'000, slower, 0.1)}});
    EXPECT_TRUE(verdict.accelerated);
    EXPECT_FALSE(verdict.automatic);
  }
}

TEST(Gates, APortableVariantNeedOnlyNotBeSlower) {
  const Verdict kept = judge(Role::general, {.timings = {timing(1, slower), timing(100'000, even)}});
  EXPECT_TRUE(kept.automatic && kept.accelerated);
  EXPECT_EQ(kept.min_elements, 1U);
  const Verdict lost = judge(Role::general, {.timings = {timing(100'000, slower), timing(200'000, faster)}});
  EXPECT_FALSE(lost.automatic || lost.accelerated);
}

TEST(Gates, NoSpeedMakesUpForADefect) {
  const Measurements flawed[] = {{.selected = false},
                                 {.errors = {{.inputs = "edge", .violations = 1}}},
                                 {.errors = {{.from_proj = 1e-5, .native_from_proj = 1e-9}}},
                                 {.allocations = 1},
                                 {.graph = cuda::GraphNodes{.kernels = 1, .copies = 1}}};
  for (Measurements measurements : flawed) {
    measurements.timings = {timing(100'000, faster)};
    const Verdict verdict = judge(Role::guarded, measurements);
    EXPECT_EQ(verdict.defects.size(), 1U);
    EXPECT_FALSE(verdict.automatic || verdict.accelerated);
  }
}

TEST(Gates, SizesAndPercentiles) {
  EXPECT_EQ(trial_sizes(500, 128), (std::vector<std::size_t>{1, 10, 100, 127, 128, 500}));
  EXPECT_EQ(trial_sizes(10, 0), (std::vector<std::size_t>{1, 10}));
  const Percentiles result = percentiles({30, 10, 20});
  EXPECT_DOUBLE_EQ(result.p05, 11);
  EXPECT_DOUBLE_EQ(result.p50, 20);
  EXPECT_DOUBLE_EQ(result.p95, 29);
}

TEST(Gates, DistancesAreInMetresAndNoticeAChangeOfKind) {
  const Transformer merc = Transformer::from_pipeline("+proj=merc");
  const Points a = {{179.5, NAN, HUGE_VAL, 0}, {60, NAN, HUGE_VAL, 0}},
               b = {{-179.5, NAN, 1, NAN}, {60, NAN, 1, NAN}};
  const std::vector<double> arcs = distances(merc, Direction::inverse, a, b);
  EXPECT_NEAR(arcs[0], 55'850.54, 0.01);
  EXPECT_EQ(arcs[1], 0);
  EXPECT_EQ(arcs[2], HUGE_VAL);
  EXPECT_EQ(arcs[3], HUGE_VAL);
  EXPECT_EQ(distances(merc, Direction::forward, a, b)[0], 359);
}

class QualificationFile : public testing::Test {
 protected:
  std::string save(const char* id, std::size_t min_elements) {
    return save_qualifications(folder.path(), gpu,
                               {{.implementation_id = id, .automatic = true, .min_elements = min_elements}});
  }

  test::ScratchFolder folder;
  Processor gpu = described_processor("sm_86");
};

TEST_F(QualificationFile, KeepsTheRowsOfEarlierRuns) {
  save("helmert.fixed_q62", 10);
  save("merc.inverse.exp_series", 20);
  save("helmert.fixed_q62", 30);
  const SavedQualifications saved = read_qualifications(folder.path());
  EXPECT_TRUE(saved.warnings.empty());
  ASSERT_EQ(saved.rows.size(), 2U);
  EXPECT_EQ(find_qualification(saved.rows, "helmert.fixed_q62", gpu)->min_elements, 30U);
  EXPECT_EQ(find_qualification(saved.rows, "merc.inverse.exp_series", gpu)->min_elements, 20U);
  EXPECT_EQ(find_qualification(saved.rows, "helmert.fixed_q62", described_processor("sm_89")), nullptr);
}

TEST_F(QualificationFile, ForACpuSpeaksForThatModelOnly) {
  const Processor other{.name = "Another (R) CPU / 2"};
  save_qualifications(folder.path(), other, {{.implementation_id = "helmert.general"}});
  const std::vector<Qualification> rows = read_qualifications(folder.path()).rows;
  EXPECT_NE(find_qualification(rows, "helmert.general", other), nullptr);
  EXPECT_EQ(find_qualification(rows, "helmert.general", host_processor()), nullptr);
}

TEST_F(QualificationFile, DamagedOrForeignIsReportedAndIgnored) {
  const std::string path = save("helmert.fixed_q62", 777), good = read_file(path);
  const auto with = [&](const std::string& old, const char* text) {
    return std::string(good).replace(good.find(old), old.size(), text);
  };
  const std::pair<std::string, const char*> files[] = {
      {good.substr(0, good.size() / 2), "damaged"},
      {"", "damaged"},
      {with(": 777", ": 776"), "checksum"},
      {with("\"version\": 1", "\"version\": 2"), "version 2"},
      {"{\"format\": 7}", "not a qualification file"},
      {std::string(200'000, '['), "not a qualification file"}};
  for (const auto& [text, cause] : files) {
    write_file_atomically(path, text);
    const SavedQualifications saved = read_qualifications(folder.path());
    EXPECT_TRUE(saved.rows.empty());
    ASSERT_EQ(saved.warnings.size(), 1U);
    EXPECT_NE(saved.warnings[0].find(path), std::string::npos);
    EXPECT_NE(saved.warnings[0].find(cause), std::string::npos) << saved.warnings[0];
  }
}

}  // namespace
}  // namespace warpsmith::runtime
