// docs/projection-inventory.md is what tracing each family's formulas finds. WARPSMITH_UPDATE_GOLDENS=1
// rewrites it.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "emit/trace/body.h"
#include "emit/trace/graph.h"
#include "projections/pipeline/projection.h"
#include "projections/pipeline/step_kinds.h"
#include "runtime/strategy/registry.h"
#include "test/support/environment.h"

namespace warpsmith::projections {
namespace {

constexpr const char* preamble = R"(# Inventory of the native projections

What each family's native kernel reaches, found by tracing its formulas. This page is generated, and a test fails
when it is out of date:

```console
WARPSMITH_UPDATE_GOLDENS=1 build/bin/projections_tests --gtest_filter='Inventory.*'
```

Every forward kernel first fails a latitude past a pole and wraps the longitude. *Guard* lists what the family adds:
`domain` when it can fail a point, and the most rounds of each loop. The tier is the risk of replacing the functions:

| Tier | Meaning |
|---|---|
| T0 | No special function |
| T1 | Special functions in straight-line code that is defined everywhere |
| T2 | The family has a guarded variant in this direction, for some of its forms; `warpsmith strategies` gives its domain and bound |
| T3 | Special functions, with a loop or an edge of the domain, and no guarded variant |

| Family | Form | Direction | Special functions | Guard | Tier |
|---|---|---|---|---|---|
)";

/// One definition for each form that has formulas of its own. The figure is an ellipsoid unless it has +R.
constexpr const char* definitions[] = {"aea +lat_1=30",
                                       "aeqd +lat_0=40",
                                       "aeqd +lat_0=90",
                                       "aeqd +guam",
                                       "aeqd +R=1",
                                       "bonne +lat_1=45",
                                       "cass",
                                       "cass +R=1",
                                       "cea",
                                       "col_urban",
                                       "eck4",
                                       "eck6",
                                       "eqc",
                                       "eqc +R=1",
                                       "eqdc +lat_1=30",
                                       "eqearth",
                                       "geos +h=3e7",
                                       "gnom",
                                       "gnom +R=1",
                                       "krovak",
                                       "labrd +lat_0=-19",
                                       "laea",
                                       "lcc +lat_1=45",
                                       "merc",
                                       "merc +R=1",
                                       "mod_krovak",
                                       "moll",
                                       "natearth",
                                       "nzmg",
                                       "omerc +alpha=30",
                                       "ortho",
                                       "poly",
                                       "robin",
                                       "sinu",
                                       "sinu +R=1",
                                       "somerc",
                                       "stere",
                                       "stere +lat_0=90",
                                       "sterea",
                                       "tmerc",
                                       "tmerc +approx",
                                       "tmerc +R=1",
                                       "webmerc",
                                       "wintri"};

std::string joined(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + item;
  return text.empty() ? "none" : text;
}

bool has_guarded_variant(const std::string& family, const std::string& direction) {
  return std::ranges::any_of(runtime::implementations(), [&](const runtime::Implementation& each) {
    return each.role == runtime::Implementation::Role::guarded && each.info.family == family &&
           each.info.direction == direction;
  });
}

std::string row(const std::string& definition, const std::string& direction) {
  const Stage stage = plan_pipeline("+proj=" + definition).stages.front();
  const Projection& core = *dynamic_cast<const ProjectionStep&>(*stage.step).core;
  std::vector<std::string> guards;
  const Body kernel = trace(2, [&](std::span<const Real> in) {
    const auto outputs = [&](const auto& result) {
      const auto& [first, second, failed] = result;
      if (failed.is_varying()) guards.emplace_back("domain");
      return std::vector<Real>{first, select(failed, infinity, second)};
    };
    return direction == "forward" ? outputs(core.forward(in[0], in[1])) : outputs(core.inverse(in[0], in[1]));
  });
  for (const Node& node : kernel.graph->nodes) {
    if (node.op == Op::loop) guards.push_back(fmt::format("{} rounds", node.immediate));
  }
  const std::set<std::string> functions = kernel.functions();
  int tier = guards.empty() ? 1 : 3;
  if (has_guarded_variant(stage.family, direction)) tier = 2;
  if (functions.empty()) tier = 0;
  return fmt::format("| {} | `+proj={}` | {} | {} | {} | T{} |\n", stage.family, definition, direction,
                     joined({functions.begin(), functions.end()}), joined(guards), tier);
}

TEST(Inventory, IsCurrent) {
  std::string page = preamble;
  for (const char* definition : definitions) page += row(definition, "forward") + row(definition, "inverse");
  const std::string path = test::source_path("docs/projection-inventory.md");
  if (std::getenv("WARPSMITH_UPDATE_GOLDENS")) write_file_atomically(path, page);
  EXPECT_EQ(read_file(path), page);

  // Every projection must have a row. They are the steps that read +k.
  for (const StepKind& kind : step_kinds()) {
    StepParameters parameters(std::string(kind.name), {{"k", "1"}});
    try {
      kind.make(parameters, {});
    } catch (const InvalidInput& error) {
      EXPECT_NE(std::string(error.what()).find(kind.name), std::string::npos) << "a refusal names its step";
    }
    const bool listed = page.find(fmt::format("| {} |", kind.family)) != std::string::npos;
    EXPECT_EQ(listed, parameters.all().front().read) << kind.name;
  }
}

}  // namespace
}  // namespace warpsmith::projections
