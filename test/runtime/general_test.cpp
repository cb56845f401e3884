// The general and the fitted variants: speed must cost no accuracy, and change no point's fate.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <random>

#include "base/parallel.h"
#include "projections/fit/forms.h"
#include "runtime/transformer_state.h"
#include "test/support/portable_cases.h"
#include "test/support/transform_checks.h"
#include "warpsmith/profiling.h"

namespace warpsmith::test {
namespace {

const TransformOptions on_cpu = {.backend = Backend::cpu};

/// WARPSMITH_THOROUGH makes the samples larger than is worth it on every change.
bool thorough() { return std::getenv("WARPSMITH_THOROUGH") != nullptr; }

const std::vector<Job>& jobs() {
  static const std::vector<Job> all = benchmark_jobs(thorough() ? 20000 : 1000);
  return all;
}

PointSet run(const Job& job, const PointSet& points, const std::string& strategy,
             Backend backend = Backend::cpu) {
  return transformed(job.transformer, points,
                     {.direction = job.direction, .strategy = strategy, .backend = backend});
}

std::optional<FitInfo> fit_of(const Transformer& transformer, const TransformOptions& options = {},
                              int dimensions = 2) {
  for (const Decision& decision :
       transformer.explain_strategy(options, {.device = "cpu", .dimensions = dimensions}).decisions) {
    if (decision.fit) return decision.fit;
  }
  return std::nullopt;
}

void expect_accurate(const Job& job, const PointSet& points) {
  const PointSet exact = run(job, points, "", Backend::reference);
  // `disagreement` takes projected coordinates for metres, and some are feet.
  const auto end =
      output_gauge(job.transformer.state().lookup.plan.candidates[0].pipeline.stages_for(job.direction));
  const double unit = end && !job.geographic_output ? end->metres.value() : 1;
  const auto error = [&](const char* strategy) {
    return disagreement(run(job, points, strategy), exact, job.geographic_output).metres * unit;
  };
  const double worst = std::max(error("general"), error("pipeline.fitted"));
  if (worst > 1e-8) {
    EXPECT_LE(worst, error("native")) << job.name;
  }
}

TEST(MainJob, NativeKernelsMatchProj) {
  expect_main_jobs_match_proj({.transcendentals = Transcendentals::native, .backend = Backend::cpu});
}

TEST(MainJob, AutomaticKernelsMatchProj) { expect_main_jobs_match_proj(on_cpu); }

TEST(MainJob, AnyLengthWorksOnAnyNumberOfThreads) {
  const Transformer utm = Transformer::from_crs("EPSG:4326", "EPSG:32631");
  const PointSet points = scatter({0, 0, 6, 84}, 70001), images = transformed(utm, points, {.threads = 1});
  for (const std::size_t count : {0, 1, 31, 32, 33, 70000}) {
    PointSet part = points, expected = points;
    const std::span x(&part.x[1], count), y(&part.y[1], count);
    utm.transform({x, y}, {x, y}, {.backend = Backend::cpu, .threads = 3});
    std::copy_n(&images.x[1], count, &expected.x[1]);
    std::copy_n(&images.y[1], count, &expected.y[1]);
    EXPECT_TRUE(same_bits(points, part, expected)) << count;
  }
}

TEST(MainJob, AllUtmZonesShareOneKernel) {
  for (const char* strategy : {"native", "general"}) {
    const auto ptx = [&](const char* zone) {
      return Transformer::from_crs("EPSG:4326", zone).ptx({.strategy = strategy});
    };
    EXPECT_EQ(ptx("EPSG:32631"), ptx("EPSG:32610"));
    EXPECT_EQ(ptx("EPSG:32631"), ptx("EPSG:32756"));
  }
}

constexpr std::array targets = {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"};

TEST(MainJob, EveryGpuGetsTheDecisionsOfSm90) {
  for (const Job& job : jobs()) {
    const auto decisions = [&](const char* target, std::size_t size) {
      std::vector<std::tuple<std::string, bool, int>> result;
      for (const Decision& each :
           job.transformer.explain_strategy({.direction = job.direction}, {target, size}).decisions) {
        result.emplace_back(each.implementation_id, each.fallback, each.fit ? each.fit->terms : 0);
        EXPECT_FALSE(each.implementation_id.starts_with("native")) << job.name << " " << target;
      }
      return result;
    };
    for (const char* target : targets) {
      EXPECT_EQ(decisions(target, 1), decisions("sm_90", 1 << 30)) << job.name << " " << target;
    }
  }
}

TEST(MainJob, KernelsAssembleWithoutSpills) {
  // Every job for every target, by default and natively. Unless thorough, one of those kernels for each job.
  constexpr std::size_t kernels = 2 * targets.size();
  parallel_for(jobs().size() * kernels, 0, [&](std::size_t i) {
    if (!thorough() && i % kernels != i / kernels * 3 % kernels) return;
    const Job& job = jobs()[i / kernels];
    const char* target = targets[i % targets.size()];
    const char* strategy = i % kernels < targets.size() ? "native" : "";
    const ProcessResult result =
        assemble(job.transformer.ptx({.direction = job.direction, .strategy = strategy}, {target}), target,
                 "--warn-on-spills --warning-as-error");
    EXPECT_EQ(result.status, 0) << job.name << " " << strategy << " " << target << "\n" << result.output;
  });
}

TEST(FastVariants, AreWithinTenNanometresOfTheReference) {
  for (const Job& job : jobs()) expect_accurate(job, job.points);
}

TEST(FastVariants, AreAccurateOnBothSidesOfTheEdgeOfAFit) {
  int fitted = 0;
  for (const Job& job : jobs()) {
    const std::optional<FitInfo> fit = fit_of(job.transformer, {.direction = job.direction});
    if (!fit) continue;
    ++fitted;
    EXPECT_LE(fit->error, 1e-8);
    const auto [xmin, ymin, xmax, ymax] = fit->domain;
    PointSet points = scatter(fit->domain, 480);
    for (std::size_t i = 0; i < points.x.size(); ++i) {
      const double edge = std::array{xmin, xmax, ymin, ymax}[i % 4];
      (i % 4 < 2 ? points.x : points.y)[i] = std::nextafter(edge, std::array{-1e9, edge, 1e9}[i % 3]);
    }
    expect_accurate(job, points);
  }
  EXPECT_GE(fitted, 12);
}

TEST(FastVariants, AreAccurateOnASampleOfEpsg) {
  std::vector<ListedCrs> all = list_epsg_crs();
  std::erase_if(all, [](const ListedCrs& crs) { return crs.geographic; });
  std::ranges::shuffle(all, std::mt19937(8));
  all.resize(thorough() ? 600 : 25);
  std::atomic<std::size_t> checked = 0;
  parallel_for(all.size(), 0, [&](std::size_t i) {
    std::optional<Transformer> transformer;
    try {
      transformer = Transformer::from_crs("EPSG:4326", all[i].code);
    } catch (const Error&) {
      return;
    }
    const PointSet places = scatter(all[i].area, 200);
    expect_accurate({all[i].code + " forward", *transformer, Direction::forward, false, {}}, places);
    expect_accurate({all[i].code + " inverse", *transformer, Direction::inverse, true, {}},
                    transformed(*transformer, places, on_cpu));
    ++checked;
  });
  EXPECT_GE(checked, all.size() * 9 / 10);
}

TEST(FastVariants, TreatAwkwardPointsAsTheNativeKernelDoes) {
  for (const Job& job : jobs()) {
    const PointSet points = awkward_points(job), native = run(job, points, "native"),
                   fast = run(job, points, "");
    for (std::size_t i = 0; i < points.x.size(); ++i) {
      // Beyond 2^45 radians our sine gives up, and the point fails where libm's would give it some place.
      if (std::abs(points.x[i]) == 1e300 || std::abs(points.y[i]) == 1e300) continue;
      const double gap = std::hypot(fast.x[i] - native.x[i], fast.y[i] - native.y[i]);
      const bool both_bad = std::isnan(fast.x[i]) == std::isnan(native.x[i]) && !std::isfinite(fast.x[i]) &&
                            !std::isfinite(native.x[i]);
      ASSERT_TRUE(both_bad || gap <= 1e-9 * (1 + std::hypot(native.x[i], native.y[i])) +
                                         (job.geographic_output ? 0 : 1e-6))
          << job.name << ": " << points.x[i] << " " << points.y[i] << " gives " << fast.x[i] << " "
          << fast.y[i] << ", natively " << native.x[i] << " " << native.y[i];
    }
  }
}

TEST(FastVariants, PointsAreIndependent) { expect_points_are_independent(on_cpu); }

TEST(FastVariants, GiveTheSameBitsWithAvx2) {
  parallel_for(jobs().size(), 0, [&](std::size_t i) {
    const Job& job = jobs()[i];
    const TransformBody body = job.transformer.body({.direction = job.direction}, {"cpu"});
    PointSet points = awkward_points(job);
    points.x.insert(points.x.end(), job.points.x.begin(), job.points.x.end());
    points.y.insert(points.y.end(), job.points.y.begin(), job.points.y.end());
    const Columns narrow = run_on_host(body.traced(), {points.x, points.y}, emit::HostIsa::avx2);
    EXPECT_TRUE(same_bits(points, run(job, points, ""), {narrow[0], narrow[1]})) << job.name;
  });
}

TEST(FastVariants, StayUnderTheirInstructionCeilings) {
  // Forward and inverse. Lower a ceiling when a kernel gets shorter; to raise one is to accept a slowdown.
  const std::map<std::string, std::array<int, 2>> ceilings = {{"eqc", {23, 25}},
                                                              {"sinu", {36, 47}},
                                                              {"merc", {60, 77}},
                                                              {"webmerc", {54, 62}},
                                                              {"tmerc", {80, 90}},
                                                              {"lcc", {41, 60}},
                                                              {"stere", {76, 81}},
                                                              {"aea", {72, 98}},
                                                              {"laea", {89, 94}},
                                                              {"eqearth", {67, 98}},
                                                              {"cea", {24, 54}},
                                                              {"ortho", {58, 86}},
                                                              {"gnom", {71, 92}},
                                                              {"moll", {87, 75}},
                                                              {"omerc", {57, 57}},
                                                              {"krovak", {94, 108}},
                                                              {"eck4", {54, 71}},
                                                              {"eck6", {62, 80}},
                                                              {"sterea", {35, 40}},
                                                              {"geos", {95, 125}},
                                                              {"robin", {40, 66}},
                                                              {"wintri", {74, 115}},
                                                              {"natearth", {34, 78}},
                                                              {"aeqd", {89, 115}},
                                                              {"4326-to-27700", {108, 108}},
                                                              {"27700-to-32630", {78, 80}},
                                                              {"32631-to-3857", {123, 125}}};
  // A fit's length follows its area, and PROJ's releases differ in that of the Dutch grid, so the test fixes
  // it.
  const Transformer dutch =
      Transformer::from_crs("EPSG:4289", "EPSG:28992", {.area_of_interest = Bounds{3.2, 50.75, 7.22, 53.7}});
  for (const Job& job : jobs()) {
    const std::string name = job.name.substr(0, job.name.find(' '));
    const int ceiling = ceilings.at(name)[job.direction == Direction::inverse];
    EXPECT_LE(hot_instruction_count(name == "sterea" ? dutch : job.transformer, {.direction = job.direction},
                                    {"sm_90"}),
              ceiling)
        << job.name;
  }
}

TEST(FastVariants, KeepRealJobsShort) {
  const auto count = [](const std::string& source, const std::string& target, Direction direction) {
    return hot_instruction_count(Transformer::from_crs(source, target), {.direction = direction}, {"sm_90"});
  };
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    for (const std::string family : {"aeqd", "gnom"})
      EXPECT_LE(count("EPSG:4326", "+proj=" + family + " +lat_0=48 +datum=WGS84 +type=crs", direction), 180);
    EXPECT_LE(count("EPSG:4326", "EPSG:32514", direction), 120);
    EXPECT_LE(count("EPSG:4230", "EPSG:4326", direction), 115);
  }
}

TEST(Fits, TakeTheFormThatSuitsTheJob) {
  EXPECT_EQ(fit_of(Transformer::from_crs("EPSG:4289", "EPSG:28992")).value().form, "conformal");
  EXPECT_EQ(fit_of(Transformer::from_crs("EPSG:4289", "EPSG:28992", {.always_xy = false})).value().form,
            "conformal");
  EXPECT_EQ(fit_of(Transformer::from_crs("EPSG:27700", "EPSG:32630")).value().form, "pipeline");
  EXPECT_EQ(fit_of(Transformer::from_crs("EPSG:4326", "EPSG:32631")).value().form, "zone");
  EXPECT_EQ(
      fit_of(Transformer::from_crs("EPSG:4617", "EPSG:6099"), {.direction = Direction::inverse}).value().form,
      "core");
}

TEST(Fits, CoverTheCallersAreaOfInterest) {
  const std::string pipeline = "+proj=utm +zone=31 +ellps=WGS84";
  EXPECT_FALSE(fit_of(Transformer::from_pipeline(pipeline)));
  const std::optional<FitInfo> fit = fit_of(Transformer::from_pipeline(pipeline, Bounds{2, 48, 3, 49}));
  ASSERT_TRUE(fit);
  EXPECT_NEAR(fit->domain.xmin, 2, 0.05);
  EXPECT_NEAR(fit->domain.ymax, 49, 0.05);
}

TEST(Fits, FollowTheHeight) {
  const Transformer plain = Transformer::from_crs("EPSG:4171", "EPSG:2154");
  const Transformer shifted = Transformer::from_crs("EPSG:4326", "EPSG:27700");
  EXPECT_TRUE(fit_of(plain, {}, 3));
  EXPECT_TRUE(fit_of(shifted, {}, 3));
  for (const Transformer& transformer : {plain, shifted}) {
    const PointSet points = {{1, 1, 1}, {51, 51, 51}, {0, 4000, NAN}};
    const PointSet ours = transformed(transformer, points, on_cpu);
    const PointSet exact = transformed(transformer, points, {.backend = Backend::reference});
    EXPECT_LE(disagreement(ours, exact, false).metres, 1e-8);
    EXPECT_EQ(ours.z[1], 4000);
    EXPECT_TRUE(std::isnan(ours.x[2]));
  }
}

}  // namespace
}  // namespace warpsmith::test
