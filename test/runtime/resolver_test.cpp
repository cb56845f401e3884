// The resolver's rules. The table for sm_89 is copied from vibeProj's policy, not from our rows.
#include "runtime/strategy/resolver.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/crs/lookup.h"
#include "runtime/strategy/list.h"
#include "runtime/strategy/qualifications.h"

namespace warpsmith::runtime {
namespace {

constexpr const char* native = "native.libdevice";
constexpr auto automatic = Transcendentals::automatic, accelerated = Transcendentals::accelerated;
constexpr const char* merc = "+proj=merc +ellps=WGS84";
constexpr const char* chain =
    "+proj=pipeline +step +proj=cart +step +proj=helmert +x=100 +step +inv +proj=cart +step +proj=utm "
    "+zone=31";

Resolution resolve_on(const std::string& device, const std::string& pipeline,
                      const TransformOptions& options = {}, std::optional<std::size_t> size = {},
                      const std::vector<Qualification>& rows = built_in_qualifications()) {
  return resolve(look_up_pipeline(pipeline, {}).plan, options,
                 device == "cpu" ? host_processor() : described_processor(device), size, rows);
}

Qualification saved_row(const std::string& id, const char* device, bool on, const char* baseline = "native") {
  return {.implementation_id = id,
          .device = device,
          .fp32_to_fp64_ratio = described_processor(device).fp32_to_fp64_ratio,
          .automatic = on,
          .accelerated = on,
          .file = "saved.json",
          .baseline = baseline};
}

/// The built-in rows, and a file that switches the default off on sm_89.
std::vector<Qualification> default_off() {
  std::vector<Qualification> rows = built_in_qualifications();
  for (const StrategyInfo& each : list_strategies()) {
    if (each.kind == StrategyKind::general) rows.push_back(saved_row(each.implementation_id, "sm_89", false));
  }
  return rows;
}

std::vector<std::string> ids(const Resolution& resolution) {
  std::vector<std::string> result(resolution.decisions.size());
  std::ranges::transform(resolution.decisions, result.begin(), &Decision::implementation_id);
  return result;
}

bool mentions(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

TEST(Resolver, FollowsThePublishedTableOnAdaWithTheDefaultOff) {
  struct Row {
    const char* pipeline;
    Direction direction;
    const char* on_request;
    /// 0 where auto stays native.
    std::size_t min_elements;
    const char* unasked = on_request;
  };
  constexpr Direction forward = Direction::forward, inverse = Direction::inverse;
  const Row table[] = {
      {"+proj=cart", forward, "helmert.fixed_q62", 131'072},
      {"+proj=utm +zone=31", forward, "tmerc.forward.fixed_q62", 0},
      {"+proj=sinu +R=6371000", forward, "sinu.forward.fixed_q62", 524'288},
      {"+proj=sinu", inverse, "sinu.inverse.meridional_recurrence", 1, "sinu.inverse.convergent_newton"},
      {"+proj=ortho +lat_0=40", forward, "ortho.forward.fixed_q62", 262'144},
      {"+proj=ortho +R=6371000", inverse, "ortho.inverse.guarded_reframe", 524'288},
      {"+proj=gnom +lat_0=60 +R=6371000", inverse, "gnom.inverse.guarded_rsqrt_reframe", 0},
      {"+proj=ups", inverse, "stere.inverse.fixed_q62", 1'000'000},
      {"+proj=geos +h=35785831", forward, "geos.forward.fixed_q62", 2'097'152},
      {"+proj=laea +lat_0=-90 +R=6371000", forward, "laea.forward.polar.fixed_q62", 1'048'576},
      {"+proj=merc +R=6371000", forward, "merc.forward.spherical.product_poly", 262'144},
      {merc, forward, "merc.forward.ellipsoidal.product_poly", 0},
      {merc, inverse, "merc.inverse.exp_series", 65'536},
      {"+proj=lcc +lat_1=44 +lat_2=49", forward, "lcc.forward.conformal_reframe", 65'536},
      {"+proj=lcc +lat_1=5", inverse, "lcc.inverse.conformal_reframe", 128},
      {"+proj=krovak", inverse, "krovak.inverse.guarded_log_ratio", 0},
      // Outside the domains.
      {"+proj=tmerc", forward, native, 0},
      {"+proj=utm +zone=31", inverse, native, 0},
      {"+proj=sinu +R=6371000", inverse, native, 0},
      {"+proj=sinu", forward, native, 0},
      {"+proj=ortho +lat_0=10 +R=6371000", inverse, native, 0},
      {"+proj=gnom +lat_0=61 +R=6371000", inverse, native, 0},
      {"+proj=stere +lat_0=40", inverse, native, 0},
      {"+proj=laea +lat_0=90", forward, native, 0},
      {"+proj=webmerc", inverse, native, 0},
      {"+proj=lcc +lat_1=5", forward, native, 0},
      {"+proj=krovak +k=1", inverse, native, 0},
      {"+proj=mod_krovak", inverse, native, 0},
  };
  for (const Row& row : table) {
    const std::size_t edge = row.min_elements ? row.min_elements : 5'000'000;
    for (const std::size_t size : {edge - 1, edge}) {
      for (const auto policy : {automatic, Transcendentals::native, accelerated}) {
        std::string expected = policy == accelerated ? row.on_request : native;
        if (policy == automatic && size == row.min_elements) expected = row.unasked;
        const Resolution result =
            resolve_on("sm_89", row.pipeline, {.direction = row.direction, .transcendentals = policy}, size,
                       default_off());
        SCOPED_TRACE(testing::Message() << row.pipeline << ", size " << size << ", policy " << int(policy));
        ASSERT_EQ(ids(result), std::vector{expected});
        const Decision& decision = result.decisions[0];
        EXPECT_EQ(decision.fallback, expected == native && policy != Transcendentals::native);
        EXPECT_FALSE(decision.reason.empty());
        EXPECT_TRUE(expected == native || mentions(decision.reason, "RTX 4090, not measured on ours"));
        EXPECT_EQ(!result.assignment.stages.empty() && result.assignment.stages[0].back(),
                  expected != native);
      }
    }
  }
}

TEST(Resolver, ReportsTheSizesThatResolveAlike) {
  const std::string pipeline = "+proj=pipeline +step +inv +proj=lcc +lat_1=45 +step +proj=lcc +lat_1=40";
  const auto range = [&](std::size_t size) {
    const Resolution result = resolve_on("sm_89", pipeline, {}, size, default_off());
    return std::pair(result.min_size, result.max_size);
  };
  EXPECT_EQ(range(5), std::pair(0UL, 127UL));
  EXPECT_EQ(range(128), std::pair(128UL, 65'535UL));
  EXPECT_EQ(range(65'536), std::pair(65'536UL, SIZE_MAX));
  EXPECT_EQ(ids(resolve_on("sm_89", pipeline, {}, {}, default_off())),
            (std::vector<std::string>{"lcc.inverse.conformal_reframe", "lcc.forward.conformal_reframe"}));
}

TEST(Resolver, TheDefaultIsTheSameOnEveryProcessorAtEverySize) {
  for (const char* device : {"cpu", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"}) {
    for (const auto policy : {automatic, accelerated}) {
      const Resolution result = resolve_on(device, chain, {.transcendentals = policy}, 1);
      EXPECT_EQ(ids(result),
                (std::vector<std::string>{"helmert.general", "tmerc.forward.general", fitted_id}));
      EXPECT_TRUE(result.try_fit);
      EXPECT_EQ(result.max_size, SIZE_MAX);
    }
    EXPECT_EQ(resolve_on(device, chain, {.precision = Precision::fp32}, 1).max_size, SIZE_MAX);
  }
}

TEST(Resolver, SaysWhetherTheDefaultWasMeasuredAndHasAFastPath) {
  const auto reason = [](const char* device, const char* pipeline) {
    return resolve_on(device, pipeline).decisions[0].reason;
  };
  EXPECT_EQ(reason("sm_86", merc), "the default; its speed was not measured on sm_86");
  EXPECT_TRUE(mentions(reason("sm_90", merc), "was measured on sm_90"));
  EXPECT_TRUE(mentions(reason("sm_90", "+proj=nzmg"), "no fast path,"));
  EXPECT_TRUE(mentions(reason("sm_90", "+proj=merc +a=6378137 +rf=10"), "no fast path for this setup"));
  EXPECT_FALSE(find_strategy("nzmg.forward.general")->fast_path);
  EXPECT_EQ(find_strategy("nzmg.forward.general")->guard, "none");
  EXPECT_TRUE(find_strategy("merc.forward.general")->fast_path);
  EXPECT_NE(find_strategy("merc.forward.general")->guard, "none");
}

TEST(Resolver, AJobWithNoDecisionCallsNoNativeFunctionByDefault) {
  const Transformer shift =
      Transformer::from_pipeline("+proj=molodensky +ellps=GRS80 +da=-23 +df=-8e-8 +dx=-134 +dy=-48 +dz=149");
  EXPECT_EQ(shift.ptx(), shift.ptx({.strategy = "general"}));
  EXPECT_NE(shift.ptx(), shift.ptx({.strategy = "native"}));
}

TEST(Resolver, ARowForAGpuNeedsItsRatioToo) {
  Processor strong_ada = described_processor("sm_89");
  strong_ada.fp32_to_fp64_ratio = 2;
  EXPECT_EQ(find_qualification(built_in_qualifications(), "helmert.fixed_q62", strong_ada), nullptr);
}

TEST(Resolver, NarrowPrecisionsAreNativeExceptInDatumSteps) {
  const Resolution single =
      resolve_on("sm_89", chain, {.precision = Precision::fp32, .transcendentals = accelerated});
  EXPECT_EQ(ids(single), (std::vector<std::string>{"helmert.fixed_q62", native}));
  EXPECT_EQ(single.assignment.format, emit::Format::fp32);
  EXPECT_TRUE(mentions(single.decisions[1].reason, "fp32"));
  const Resolution paired = resolve_on("cpu", merc, {.precision = Precision::ds});
  EXPECT_EQ(ids(paired), std::vector<std::string>{"native.libm"});
  EXPECT_EQ(paired.assignment.format, emit::Format::ds);
}

TEST(Resolver, ForcingIgnoresQualifications) {
  using Ids = std::vector<std::string>;
  const auto forced = [](const char* id) { return ids(resolve_on("sm_86", chain, {.strategy = id}, 1)); };
  const Ids general = {"helmert.general", "tmerc.forward.general"};
  EXPECT_EQ(forced("general"), general);
  EXPECT_EQ(forced("helmert.general"), general);
  EXPECT_EQ(forced(fitted_id), (Ids{general[0], general[1], fitted_id}));
  EXPECT_EQ(forced("tmerc.forward.fixed_q62"), (Ids{native, "tmerc.forward.fixed_q62"}));
  EXPECT_EQ(forced("native.libm"), (Ids{native, native}));
}

TEST(Resolver, RefusesAStrategyThatCannotApply) {
  EXPECT_THROW(resolve_on("cpu", merc, {.strategy = "merc.fast"}), InvalidInput);
  for (const char* id :
       {"merc.inverse.exp_series", "merc.forward.spherical.product_poly", "lcc.forward.general"}) {
    EXPECT_THROW(resolve_on("cpu", merc, {.strategy = id}), Unsupported) << id;
  }
  EXPECT_THROW(resolve_on("cpu", merc, {.precision = Precision::fp32, .strategy = "general"}), Unsupported);
}

TEST(Resolver, ASavedRowPrefersAGuardedStrategy) {
  const std::string guarded = "merc.forward.ellipsoidal.product_poly", general = "merc.forward.general";
  const auto chosen = [&](const char* device, const std::vector<Qualification>& rows) {
    return ids(resolve_on(device, merc, {}, 1, rows))[0];
  };
  EXPECT_EQ(chosen("sm_90", {saved_row(guarded, "sm_90", true, "general")}), guarded);
  EXPECT_EQ(chosen("sm_90", {saved_row(guarded, "sm_90", false, "general")}), general);
  EXPECT_EQ(chosen("sm_80", {saved_row(guarded, "sm_90", true, "general")}), general);
  // A win over native counts only where the default's speed is unknown.
  EXPECT_EQ(chosen("sm_80", {saved_row(guarded, "sm_80", true)}), guarded);
  EXPECT_EQ(chosen("sm_80", {saved_row(guarded, "sm_80", true), saved_row(general, "sm_80", true)}), general);
  EXPECT_EQ(chosen("sm_90", {saved_row(guarded, "sm_90", true)}), general);
}

TEST(Resolver, ASavedRowSwitchesTheDefaultOffAndTheFitWithIt) {
  const Resolution result = resolve_on("sm_90", chain, {}, 1, {saved_row("helmert.general", "sm_90", false)});
  EXPECT_EQ(ids(result), (std::vector<std::string>{native, "tmerc.forward.general"}));
  EXPECT_TRUE(mentions(result.decisions[0].reason, "helmert.general is switched off"));
  EXPECT_FALSE(resolve_on("sm_90", chain, {}, 1, {saved_row(fitted_id, "sm_90", false)}).try_fit);
}

TEST(Strategies, EveryTypicalJobResolvesToItsOwnStrategy) {
  for (const StrategyInfo& each : list_strategies()) {
    const std::string& id = each.implementation_id;
    EXPECT_EQ(find_strategy(id), &each) << "the ID is not unique";
    const auto chosen = ids(resolve_on(id == "native.libm" ? "cpu" : "sm_90", each.typical_job.pipeline,
                                       {.direction = each.typical_job.direction, .strategy = id}));
    EXPECT_EQ(std::ranges::count(chosen, id), 1) << id;
  }
  for (const Qualification& row : built_in_qualifications()) {
    EXPECT_NE(find_strategy(row.implementation_id), nullptr) << row.implementation_id;
  }
}

TEST(Strategies, WarmUpRefusesAnUnknownFamily) {
  EXPECT_THROW(warm_up({"eqc", "mercator"}, {}, {.device = "cpu"}), InvalidInput);
}

}  // namespace
}  // namespace warpsmith::runtime
