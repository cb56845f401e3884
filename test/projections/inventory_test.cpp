// Two files are generated from the families' records: docs/projection-inventory.md, and
// test/golden/families.json, which the Python tests and the gallery read. WARPSMITH_UPDATE_GOLDENS=1 rewrites
// them.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "emit/trace/body.h"
#include "emit/trace/graph.h"
#include "projections/body/strategies.h"
#include "projections/families/table/table.h"
#include "projections/pipeline/pipeline.h"
#include "test/support/environment.h"

namespace warpsmith::projections {
namespace {

constexpr const char* page_head = R"(# Inventory of the projections

This page is generated from the record at the end of each family's file, and a test fails when it is out of date:

```console
WARPSMITH_UPDATE_GOLDENS=1 build/bin/projections_tests --gtest_filter='Inventory.*'
```

## Families

[Projections](projections.md) lists the parameters that all of them take. `warpsmith strategies` says which points a
fast path serves.

| `+proj=` | Projection | Its own parameters | Fast path |
|---|---|---|---|
)";

constexpr const char* kernels_head = R"(
## Native kernels

Tracing a family's formulas finds what its native kernel reaches. A family has a row for each setup that reaches
something else.

Every forward kernel first fails a latitude past a pole and wraps the longitude. *Guard* lists what the family adds:
`domain` when it can fail a point, and the most rounds of each loop. The tier is the risk of replacing the functions:

| Tier | Meaning |
|---|---|
| T0 | No special function |
| T1 | Special functions in straight-line code that is defined everywhere |
| T2 | The family has a guarded strategy in this direction, for some of its setups; `warpsmith strategies` gives its domain and bound |
| T3 | Special functions, with a loop or an edge of the domain, and no guarded strategy |

| Family | Setup | Direction | Special functions | Guard | Tier |
|---|---|---|---|---|---|
)";

constexpr std::array directions = {Direction::forward, Direction::inverse};

const char* name_of(Direction direction) { return direction == Direction::forward ? "forward" : "inverse"; }

std::string definition_of(const Family& family, const Setup& setup) {
  if (setup.parameters.starts_with("+proj=")) return std::string(setup.parameters);
  return fmt::format("+proj={}{}{}", family.name, setup.parameters.empty() ? "" : " ", setup.parameters);
}

struct Trial {
  std::string definition;
  Bounds box;
};

/// The family's setups, each on the figure that it names, or else on an ellipsoid and on a sphere.
std::vector<Trial> trials_of(const Family& family) {
  std::vector<Trial> trials;
  for (const Setup& setup : family.setups) {
    const std::string definition = definition_of(family, setup);
    const StepParameters given("", tokenize(definition));
    if (given.has("ellps") || given.has("R") || given.has("a")) {
      trials.push_back({definition, setup.box});
    } else {
      for (const char* figure : {" +ellps=WGS84", " +R=6371000"})
        trials.push_back({definition + figure, setup.box});
    }
  }
  return trials;
}

Stage stage_of(const std::string& definition) {
  const std::vector<Stage> stages = plan_pipeline(definition).stages;
  return *std::ranges::find(stages, Step::Kind::projection, &Stage::kind);
}

template <class Words>
std::string listed(const Words& words) {
  return words.empty() ? "none" : fmt::format("{}", fmt::join(words, ", "));
}

std::string family_row(const Family& family) {
  std::vector<std::string_view> names = {family.name}, fast;
  names.insert(names.end(), family.other_names.begin(), family.other_names.end());
  std::vector<std::string> parameters;
  for (const Parameter& parameter : tokenize(family.parameters))
    parameters.push_back("`" + parameter.name + "`");
  for (const Direction direction : directions) {
    if (!family.fast_path.words(direction).empty()) fast.emplace_back(name_of(direction));
  }
  return fmt::format("| `{}` | {} | {} | {} |\n", fmt::join(names, "`, `"), family.title, listed(parameters),
                     listed(fast));
}

/// The last four cells of a row of the kernels' table.
std::string kernel_cells(const Stage& stage, Direction direction) {
  const Projection& core = *stage.step->projection()->core;
  if (direction == Direction::inverse && !core.has_inverse()) return "has no inverse | | |";
  std::vector<std::string> guards;
  const Body body = trace(2, [&](std::span<const Real> in) {
    const auto outputs = [&](const auto& result) {
      const auto& [first, second, failed] = result;
      if (failed.is_varying()) guards.emplace_back("domain");
      return std::vector<Real>{first, select(failed, infinity, second)};
    };
    return direction == Direction::forward ? outputs(core.forward(in[0], in[1]))
                                           : outputs(core.inverse(in[0], in[1]));
  });
  for (const Node& node : body.graph->nodes) {
    if (node.op == Op::loop) guards.push_back(fmt::format("{} rounds", node.immediate));
  }
  const bool guarded = std::ranges::any_of(strategies(), [&](const Strategy& each) {
    return each.kind == Strategy::Kind::guarded && each.family == stage.family && each.direction == direction;
  });
  const int tier = body.functions().empty() ? 0 : guarded ? 2 : guards.empty() ? 1 : 3;
  return fmt::format("{} | {} | {} | T{}", name_of(direction), listed(body.functions()), listed(guards),
                     tier);
}

std::string kernel_rows(const Family& family) {
  std::string rows;
  std::set<std::string> seen;
  for (const Trial& trial : trials_of(family)) {
    const Stage stage = stage_of(trial.definition);
    for (const Direction direction : directions) {
      const std::string cells = kernel_cells(stage, direction);
      if (seen.insert(cells).second)
        rows += fmt::format("| {} | `{}` | {} |\n", family.name, trial.definition, cells);
    }
  }
  return rows;
}

/// No definition holds a character that JSON would escape.
std::string json_job(std::string_view definition, const Bounds& box) {
  return fmt::format(R"(["{}", [{}, {}, {}, {}]])", definition, box.xmin, box.ymin, box.xmax, box.ymax);
}

std::string json_record(const Family& family) {
  std::vector<std::string> trials;
  for (const Trial& trial : trials_of(family)) trials.push_back(json_job(trial.definition, trial.box));
  std::vector<std::string_view> names = {family.name};
  names.insert(names.end(), family.other_names.begin(), family.other_names.end());
  return fmt::format(
      " \"{}\": {{\"names\": [\"{}\"],\n  \"example\": {},\n  \"picture\": {},\n  \"setups\": [\n   {}]}}",
      family.name, fmt::join(names, "\", \""), json_job(family.example.pipeline, family.example.box),
      json_job(definition_of(family, family.picture), family.picture.box), fmt::join(trials, ",\n   "));
}

void expect_current(const std::string& name, const std::string& text) {
  const std::string path = test::source_path(name);
  if (std::getenv("WARPSMITH_UPDATE_GOLDENS")) write_file_atomically(path, text);
  EXPECT_EQ(read_file(path), text);
}

TEST(Inventory, ThePageIsCurrent) {
  std::string page = page_head;
  for (const Family& family : families()) page += family_row(family);
  page += kernels_head;
  for (const Family& family : families()) page += kernel_rows(family);
  expect_current("docs/projection-inventory.md", page);
}

TEST(Inventory, TheRecordsAreCurrent) {
  std::vector<std::string> records;
  for (const Family& family : families()) records.push_back(json_record(family));
  expect_current("test/golden/families.json", fmt::format("{{\n{}\n}}\n", fmt::join(records, ",\n")));
}

TEST(Inventory, ARecordGivesAGuardExactlyWhereThereIsAFastPath) {
  for (const Family& family : families()) {
    const Stage stage = stage_of(std::string(family.example.pipeline));
    for (const Direction direction : directions) {
      bool runs = stage.step->projection()->core->with_fast_path() != nullptr;
      try {
        HotPath path({Real::uniform(0.1), Real::uniform(0.1), 0, infinity, false});
        if (runs) stage.step->fast_path(direction, path);
      } catch (const InternalError&) {
        runs = false;
      }
      EXPECT_EQ(runs, !family.fast_path.words(direction).empty()) << family.name << " " << name_of(direction);
    }
  }
}

}  // namespace
}  // namespace warpsmith::projections
