// The resolver's rules. The table for sm_89 is copied from vibeProj's policy, not from the registry.
#include "runtime/strategy/resolver.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/crs/lookup.h"
#include "runtime/strategy/qualifications.h"
#include "runtime/strategy/registry.h"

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
                 device == "cpu" ? host_processor() : described_processor(device), size, implementations(),
                 rows);
}

std::vector<std::string> ids(const Resolution& resolution) {
  std::vector<std::string> result(resolution.decisions.size());
  std::ranges::transform(resolution.decisions, result.begin(), &Decision::implementation_id);
  return result;
}

bool mentions(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

TEST(Resolver, FollowsThePublishedTableOnAda) {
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
            resolve_on("sm_89", row.pipeline, {.direction = row.direction, .transcendentals = policy}, size);
        SCOPED_TRACE(testing::Message() << row.pipeline << ", size " << size << ", policy " << int(policy));
        ASSERT_EQ(ids(result), std::vector{expected});
        const Decision& decision = result.decisions[0];
        EXPECT_EQ(decision.fallback, expected == native && policy != Transcendentals::native);
        EXPECT_FALSE(decision.reason.empty());
        EXPECT_TRUE(expected == native || mentions(decision.reason, "RTX 4090, not measured on ours"));
        EXPECT_EQ(result.assignment.stages[0].back() != nullptr, expected != native);
      }
    }
  }
}

TEST(Resolver, ReportsTheSizesThatResolveAlike) {
  const std::string pipeline = "+proj=pipeline +step +inv +proj=lcc +lat_1=45 +step +proj=lcc +lat_1=40";
  const auto range = [&](std::size_t size) {
    const Resolution result = resolve_on("sm_89", pipeline, {}, size);
    return std::pair(result.min_size, result.max_size);
  };
  EXPECT_EQ(range(5), std::pair(0UL, 127UL));
  EXPECT_EQ(range(128), std::pair(128UL, 65'535UL));
  EXPECT_EQ(range(65'536), std::pair(65'536UL, SIZE_MAX));
  EXPECT_EQ(ids(resolve_on("sm_89", pipeline)),
            (std::vector<std::string>{"lcc.inverse.conformal_reframe", "lcc.forward.conformal_reframe"}));
}

TEST(Resolver, PicksGeneralAndFittedAtEverySizeWhereQualified) {
  for (const char* device : {"sm_90", "cpu"}) {
    if (device_class(host_processor()) != "x86-64" && device == std::string("cpu")) continue;
    const Resolution result = resolve_on(device, chain, {}, 1);
    EXPECT_EQ(ids(result), (std::vector<std::string>{"helmert.general", "tmerc.forward.general", fitted_id}));
    EXPECT_TRUE(result.try_fit);
    EXPECT_EQ(result.max_size, SIZE_MAX);
    EXPECT_EQ(result.assignment.stages[0].back()->kind, projections::Strategy::Kind::general);
  }
}

TEST(Resolver, AnUnqualifiedDeviceIsNativeAndNamesTheCommand) {
  for (const auto policy : {automatic, accelerated}) {
    const Resolution result = resolve_on("sm_86", merc, {.transcendentals = policy});
    ASSERT_EQ(ids(result), std::vector<std::string>{native});
    EXPECT_TRUE(result.decisions[0].fallback);
    EXPECT_TRUE(mentions(result.decisions[0].reason, "warpsmith qualify --save"));
  }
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

TEST(Resolver, TheHighestPriorityWinsAndATieIsAnError) {
  std::vector<Implementation> registry = {*find_implementation("merc.forward.ellipsoidal.product_poly"),
                                          *find_implementation("merc.forward.general")};
  const std::vector<Qualification> rows = {{registry[0].info.implementation_id, "sm_80", 2, true, true},
                                           {registry[1].info.implementation_id, "sm_80", 2, true, true}};
  const projections::Plan plan = look_up_pipeline(merc, {}).plan;
  const auto winner = [&] {
    return ids(resolve(plan, {}, described_processor("sm_80"), 1, registry, rows))[0];
  };
  EXPECT_EQ(winner(), "merc.forward.general");
  std::swap(registry[0], registry[1]);
  EXPECT_EQ(winner(), "merc.forward.general");
  registry[1].info.priority = registry[0].info.priority;
  EXPECT_THROW(winner(), InternalError);
}

TEST(Resolver, ALaterRowSwitchesAnImplementationOffAndTheFitWithIt) {
  std::vector<Qualification> rows = built_in_qualifications();
  rows.push_back({.implementation_id = "helmert.general", .device = "sm_90", .fp32_to_fp64_ratio = 2});
  const Resolution result = resolve_on("sm_90", chain, {}, 1, rows);
  EXPECT_EQ(ids(result), (std::vector<std::string>{native, "tmerc.forward.general"}));
  EXPECT_TRUE(mentions(result.decisions[0].reason, "helmert.general failed its gates"));
}

TEST(Registry, EveryExampleResolvesToItsOwnImplementation) {
  for (const Implementation& each : implementations()) {
    const std::string& id = each.info.implementation_id;
    EXPECT_EQ(find_implementation(id), &each) << "the ID is not unique";
    const auto chosen =
        ids(resolve_on(id == "native.libm" ? "cpu" : "sm_90", std::string(each.example.pipeline),
                       {.direction = each.direction(), .strategy = id}));
    EXPECT_EQ(std::ranges::count(chosen, id), 1) << id;
  }
  for (const Qualification& row : built_in_qualifications()) {
    EXPECT_NE(find_implementation(row.implementation_id), nullptr) << row.implementation_id;
    EXPECT_EQ(row.measured, !mentions(row.evidence, "not measured")) << row.evidence;
  }
}

TEST(Registry, WarmUpRefusesAnUnknownFamily) {
  EXPECT_THROW(warm_up({"eqc", "mercator"}, {}, {.device = "cpu"}), InvalidInput);
}

}  // namespace
}  // namespace warpsmith::runtime
