// `warpsmith qualify`: runs the gates on this machine, and saves what they allow.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/parallel.h"
#include "tools/cli/job.h"
#include "tools/cli/json_output.h"
#include "tools/cli/strategy_report.h"
#include "tools/measure/gates.h"

namespace warpsmith::cli {
namespace {

using namespace measure;
using Json = nlohmann::ordered_json;

struct Arguments {
  std::string backend = "auto", device, switch_to;
  std::vector<std::string> prefixes;
  std::uint64_t max_size = 5'000'000;
  bool json = false, enforce = false, save = false, precisions = false;
};

struct Case {
  const StrategyInfo* strategy;
  /// The row for this processor that comes from the same race, or null.
  const Qualification* row = nullptr;
  std::optional<Transformer> transformer;
  Measurements measurements;
  Verdict verdict;

  const std::string& id() const { return strategy->implementation_id; }
  /// Losing a race is a failure only for what a qualification switches on here.
  bool passed() const { return verdict.defects.empty() && (!row || verdict.supports(*row)); }
};

/// Runs `task` for each index on some threads, with a bar on standard error if that is a terminal.
void run_with_progress(const char* label, std::size_t count, int threads,
                       const std::function<void(std::size_t)>& task) {
  constexpr std::size_t width = 30;
  std::mutex mutex;
  std::size_t done = 0;
  const bool visible = isatty(STDERR_FILENO) != 0;
  const auto show = [&] {
    if (!visible) return;
    fmt::print(stderr, "\r{} [{:<{}}] {}/{}", label, std::string(width * done / count, '#'), width, done,
               count);
    if (done == count) fmt::print(stderr, "\r\033[K");
  };
  show();
  parallel_for(count, threads, [&](std::size_t i) {
    task(i);
    const std::lock_guard lock(mutex);
    ++done;
    show();
  });
}

/// A guarded strategy races the general one unless that is switched off. The others race native.
std::string baseline_of(const StrategyInfo& strategy, const Processor& processor) {
  if (strategy.kind != StrategyKind::guarded) return "native";
  for (const StrategyInfo& each : list_strategies()) {
    if (each.kind != StrategyKind::general) continue;
    if (each.family != strategy.family || each.direction != strategy.direction) continue;
    const Qualification* row = find_qualification(each.implementation_id, processor);
    if (row && !row->automatic) return "native";
  }
  return "general";
}

/// The strategies of the kind, or with --only those whose IDs start so.
std::vector<const StrategyInfo*> select_strategies(const Arguments& arguments, StrategyKind kind) {
  const auto named = [&](const StrategyInfo& each, const std::string& prefix) {
    const bool measurable = arguments.precisions ? each.kind == kind : each.kind != StrategyKind::native;
    return measurable && each.implementation_id.starts_with(prefix);
  };
  for (const std::string& prefix : arguments.prefixes) {
    if (std::ranges::none_of(list_strategies(), [&](const auto& each) { return named(each, prefix); })) {
      fail("nothing to measure has an ID that starts with '{}'; `warpsmith strategies` lists them", prefix);
    }
  }
  std::vector<const StrategyInfo*> selected;
  for (const StrategyInfo& each : list_strategies()) {
    const auto names_it = [&](const std::string& prefix) { return named(each, prefix); };
    if (arguments.prefixes.empty() ? each.kind == kind : std::ranges::any_of(arguments.prefixes, names_it)) {
      selected.push_back(&each);
    }
  }
  return selected;
}

std::vector<Case> select_cases(const Arguments& arguments, const Processor& processor) {
  std::vector<Case> cases;
  for (const StrategyInfo* strategy :
       select_strategies(arguments, arguments.precisions ? StrategyKind::general : StrategyKind::guarded)) {
    Case& added = cases.emplace_back(Case{strategy});
    added.measurements.baseline = baseline_of(*strategy, processor);
    const Qualification* row = find_qualification(added.id(), processor);
    if (row && row->baseline == added.measurements.baseline) added.row = row;
  }
  return cases;
}

void switch_default(bool on, const Arguments& arguments, const Processor& processor) {
  std::vector<Qualification> rows;
  for (const StrategyInfo* strategy : select_strategies(arguments, StrategyKind::general)) {
    if (strategy->kind == StrategyKind::guarded) continue;
    rows.push_back({.implementation_id = strategy->implementation_id,
                    .automatic = on,
                    .accelerated = on,
                    .evidence = fmt::format("set by `warpsmith qualify --default {}`", arguments.switch_to)});
  }
  if (rows.empty()) fail("--default is for the general and fitted strategies, and --only names none");
  fmt::print(stderr, "warpsmith: saved {}\n", save_qualifications(processor, rows));
}

void run_races(std::vector<Case>& cases, Backend backend, std::size_t max_size) {
  run_with_progress("compiling and checking", cases.size(), 0, [&](std::size_t i) {
    Case& each = cases[i];
    each.transformer = each.strategy->typical_job.transformer();
    each.measurements.errors = measure_errors(*each.strategy, *each.transformer, backend);
    const Explanation explanation = each.transformer->explain_strategy(
        {.direction = each.strategy->typical_job.direction, .strategy = each.id()},
        {.device = backend_name(backend)});
    each.measurements.selected = std::ranges::any_of(explanation.decisions, [&](const Decision& decision) {
      return decision.implementation_id == each.id() && !decision.fallback;
    });
  });
  // A race on the CPU takes one core. Half of them stay idle, since two often share their arithmetic units.
  const int threads = backend == Backend::cuda ? 1 : std::clamp(core_count() / 2, 1, 8);
  run_with_progress("timing", cases.size(), threads, [&](std::size_t i) {
    Case& each = cases[i];
    time_strategy(*each.strategy, *each.transformer, backend,
                  trial_sizes(max_size, each.row ? each.row->min_elements : 0), each.measurements);
    each.verdict = judge(each.strategy->kind, each.measurements);
  });
}

Qualification row_of(const Case& each, const Processor& processor) {
  return {.implementation_id = each.id(),
          .device = processor.device_class(),
          .fp32_to_fp64_ratio = processor.fp32_to_fp64_ratio,
          .automatic = each.verdict.automatic,
          .accelerated = each.verdict.accelerated,
          .min_elements = each.verdict.min_elements,
          .hardware = processor.name,
          .measured = true,
          .evidence = "measured on this machine's " + processor.name,
          .baseline = each.measurements.baseline};
}

// JSON has no infinity.
Json metres(double distance) { return std::isinf(distance) ? Json("inf") : Json(distance); }

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json repeats_json(const Repeats& repeats, const std::string& baseline) {
  const auto seconds = [](const Percentiles& p) {
    return Json{{"p05", p.p05}, {"p50", p.p50}, {"p95", p.p95}};
  };
  Json result = Json::array();
  for (const Race& race : repeats) {
    result.push_back({{"speedup", race.speedup()},
                      {baseline, seconds(race.baseline)},
                      {"candidate", seconds(race.candidate)}});
  }
  return result;
}

Json case_json(const Case& each, const Processor& processor) {
  const Measurements& measured = each.measurements;
  Json errors = Json::object(), timings = Json::array(), graph;
  for (const Errors& set : measured.errors) {
    errors[set.inputs] = {{"from_native", metres(set.from_native)},
                          {"from_reference", metres(set.from_reference)},
                          {"native_from_reference", metres(set.native_from_reference)},
                          {"from_proj", set.from_proj ? metres(*set.from_proj) : Json()},
                          {"native_from_proj", set.native_from_proj ? metres(*set.native_from_proj) : Json()},
                          {"violations", set.violations}};
  }
  for (const Timing& timing : measured.timings) {
    timings.push_back({{"size", timing.size},
                       {"cold_share", timing.cold_share},
                       {"samples", timing.samples},
                       {"wall", repeats_json(timing.wall, measured.baseline)},
                       {"device", timing.device ? repeats_json(*timing.device, measured.baseline) : Json()}});
  }
  if (const auto& nodes = measured.graph) {
    graph = {{"kernels", nodes->kernels},
             {"copies", nodes->copies},
             {"memsets", nodes->memsets},
             {"others", nodes->others}};
  }
  return {{"implementation_id", each.id()},
          {"passed", each.passed()},
          {"qualification", to_json(row_of(each, processor))},
          {"defects", each.verdict.defects},
          {"losses", each.verdict.losses},
          {"errors", errors},
          {"allocations", or_null(measured.allocations)},
          {"graph", graph},
          {"timings", timings}};
}

void print_table(const std::vector<Case>& cases, const Processor& processor, std::size_t max_size) {
  fmt::print("{} ({}). Speed is at size {}, the least of three repeats.\n\n", processor.name,
             processor.device_class(), max_size);
  constexpr const char* layout = "{:<37}{:>8}{:>9}{:>13}{:>16}  {}\n";
  fmt::print(layout, "strategy", "speed", "against", "from native", "from reference", "verdict");
  for (const Case& each : cases) {
    const Timing& timing = *std::ranges::find(each.measurements.timings, max_size, &Timing::size);
    const Errors& normal = each.measurements.errors.front();
    fmt::print(layout, each.id(),
               fmt::format("{:.2f}x", std::ranges::min(timing.wall, {}, &Race::speedup).speedup()),
               each.measurements.baseline, fmt::format("{:.1f} nm", normal.from_native * 1e9),
               fmt::format("{:.1f} nm", normal.from_reference * 1e9),
               describe_policies(row_of(each, processor)));
  }
}

void print_failures(const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    if (each.passed()) continue;
    for (const std::string& cause :
         each.verdict.defects.empty() ? each.verdict.losses : each.verdict.defects) {
      fmt::print(stderr, "warpsmith: {} fails a gate: {}\n", each.id(), cause);
    }
  }
}

Json document_head(const char* format, const Processor& processor) {
  return {{"format", format},
          {"version", 1},
          {"warpsmith", version()},
          {"device", processor.device_class()},
          {"fp32_to_fp64_ratio", processor.fp32_to_fp64_ratio},
          {"hardware", processor.name},
          {"cases", Json::array()}};
}

void report_precisions(const std::vector<Case>& cases, Backend backend, const Processor& processor,
                       bool json) {
  std::vector<std::array<double, 3>> errors(cases.size());
  run_with_progress("measuring", cases.size(), 0,
                    [&](std::size_t i) { errors[i] = measure_precisions(*cases[i].strategy, backend); });
  Json document = document_head("warpsmith-precisions", processor);
  if (!json) {
    fmt::print("{}. The worst metres from the reference.\n\n{:<22}{:>10}{:>10}{:>10}\n", processor.name, "",
               "fp64", "ds", "fp32");
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const StrategyInfo& info = *cases[i].strategy;
    const auto [fp64, ds, fp32] = errors[i];
    document["cases"].push_back({{"family", info.family},
                                 {"direction", info.direction},
                                 {"fp64", metres(fp64)},
                                 {"ds", metres(ds)},
                                 {"fp32", metres(fp32)}});
    if (!json)
      fmt::print("{:<13}{:<9}{:>10.1e}{:>10.1e}{:>10.1e}\n", info.family, info.direction, fp64, ds, fp32);
  }
  if (json) print_json(document);
}

Status qualify(const Arguments& arguments) {
  if (arguments.max_size == 0 || arguments.max_size > 1'000'000'000)
    fail("--max-size must be from 1 to 1000000000");
  if (arguments.precisions && (arguments.save || arguments.enforce)) {
    fail("--precisions runs no gates, so it does not go with --save or --enforce-gates");
  }
  if (arguments.switch_to.empty() ? !arguments.device.empty() : arguments.precisions || arguments.enforce) {
    fail(
        "--default measures nothing, so it does not go with --precisions or --enforce-gates, and --device "
        "needs it");
  }
  const Backend backend = backend_to_measure(arguments.backend);
  const Processor processor =
      describe_processor({arguments.device.empty() ? backend_name(backend) : arguments.device});
  if (!arguments.switch_to.empty()) {
    switch_default(arguments.switch_to == "on", arguments, processor);
    return Status::success;
  }
  warn_of_ignored_qualifications(&processor);
  std::vector<Case> cases = select_cases(arguments, processor);
  if (arguments.precisions) {
    report_precisions(cases, backend, processor, arguments.json);
    return Status::success;
  }

  run_races(cases, backend, arguments.max_size);
  const bool passed = std::ranges::all_of(cases, &Case::passed);
  if (arguments.json) {
    Json document = document_head("warpsmith-gates", processor);
    for (const Case& each : cases) document["cases"].push_back(case_json(each, processor));
    document["passed"] = passed;
    print_json(document);
  } else {
    print_table(cases, processor, arguments.max_size);
  }
  print_failures(cases);
  if (arguments.save) {
    std::vector<Qualification> rows(cases.size());
    std::ranges::transform(cases, rows.begin(), [&](const Case& each) { return row_of(each, processor); });
    fmt::print(stderr, "warpsmith: saved {}\n", save_qualifications(processor, rows));
  }
  return passed || !arguments.enforce ? Status::success : Status::findings;
}

}  // namespace

void add_qualify(Command root) {
  Command command =
      root.subcommand("qualify", "Race the guarded strategies against the default on this machine");
  const auto arguments = std::make_shared<Arguments>();
  command.choice("--backend", arguments->backend, {"auto", "cpu", "cuda"},
                 "What to measure; auto is the GPU if there is one");
  command.option("--only", arguments->prefixes, "In place of the guarded strategies, all whose IDs start so");
  command.option("--max-size", arguments->max_size, "The largest number of points to time");
  command.flag("--save", arguments->save,
               "Save the verdicts, which every later call on this hardware follows");
  command.flag("--enforce-gates", arguments->enforce,
               "Exit with 1 if anything is inaccurate, or is switched on here and loses");
  command.flag("--precisions", arguments->precisions,
               "Instead, measure each family's error in fp64, ds and fp32");
  command.choice("--default", arguments->switch_to, {"on", "off"},
                 "Instead, save that the general strategies are on or off on this hardware");
  command.option("--device", arguments->device,
                 "With --default: a target such as sm_89, in place of this hardware");
  command.flag("--json", arguments->json, "Print every measurement, as JSON");
  command.action([arguments] { return qualify(*arguments); });
}

}  // namespace warpsmith::cli
