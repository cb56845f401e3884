// `warpsmith bench`: speed as ratios within one run, beside the errors.
#include <cstdio>

#include "base/fail.h"
#include "base/files.h"
#include "base/parallel.h"
#include "tools/cli/bench/bench.h"
#include "tools/cli/job.h"
#include "tools/cli/strategy_report.h"

namespace warpsmith::cli {
namespace {

using namespace bench;

struct Arguments {
  std::string suite = "families", cases, backend = "auto", transcendentals = "auto", strategy, save;
  std::vector<std::string> only;
  std::uint64_t size = 0, threads = 1, seed = 1, pairs = 50;
  double tolerance = finest_tolerance;
  bool json = false, list = false, no_native = false, outside = false, first_result = false;
};

Settings settings_of(const Arguments& arguments) {
  Settings settings{{.transcendentals = parse_transcendentals(arguments.transcendentals),
                     .strategy = arguments.strategy,
                     .backend = backend_to_measure(arguments.backend),
                     .threads = static_cast<int>(std::min<std::uint64_t>(arguments.threads, core_count())),
                     .tolerance = arguments.tolerance}};
  const Backend backend = settings.options.backend;
  settings.size = arguments.size ? arguments.size : backend == Backend::cuda ? 1 << 25 : 1 << 20;
  if (arguments.outside) settings.outside = {0.1, 0.5, 1};
  if (arguments.outside && arguments.no_native)
    fail("--outside compares with the native kernel: drop --no-native");
  settings.native = !arguments.no_native;
  return settings;
}

std::vector<Case> cases_of(const Arguments& arguments) {
  if (!arguments.cases.empty()) return read_cases(arguments.cases);
  return arguments.suite == "real" ? real_cases(arguments.seed, arguments.pairs) : family_cases();
}

/// Compiles side by side what the measurements will find in the caches.
void compile_ahead(const std::vector<Case>& cases, const Settings& settings) {
  parallel_for(cases.size(), 0, [&](std::size_t i) {
    const Case& pair = cases[i];
    const Transformer transformer = Transformer::from_crs(pair.source, pair.target);
    transformer.compile(settings.options_for(pair), settings.workload_for(pair));
    if (settings.native) transformer.compile(settings.native_options_for(pair), settings.workload_for(pair));
  });
}

Status run(const Arguments& arguments) {
  const std::vector<Case> cases = only(cases_of(arguments), arguments.only);
  if (arguments.list) {
    std::fputs(to_json(cases).c_str(), stdout);
    return Status::success;
  }
  const Settings settings = settings_of(arguments);
  const TransformOptions& options = settings.options;
  if (arguments.first_result) {
    if (cases.size() != 1) fail("--first-result times one case a process: name it with --only");
    fmt::print("{} {:.1f} ms\n", cases[0].name, 1e3 * time_first_result(cases[0], options));
    return Status::success;
  }

  std::string hardware = describe_processor({backend_name(options.backend)}).name;
  if (options.backend == Backend::cpu) {
    hardware +=
        fmt::format(", {} of {} cores", options.threads ? options.threads : core_count(), core_count());
  }
  compile_ahead(cases, settings);
  measure::Track track(options.backend, settings.size);
  if (!arguments.json) print_header(hardware, settings);
  std::vector<Row> rows;
  for (const Case& pair : cases) {
    for (const Row& row : measure_case(pair, settings, track)) {
      if (!arguments.json) print_row(row);
      rows.push_back(row);
    }
  }
  if (arguments.json) {
    std::fputs(to_json(hardware, settings, rows).c_str(), stdout);
  } else {
    print_summary(rows);
  }
  if (!arguments.save.empty()) write_file_atomically(arguments.save, to_json(hardware, settings, rows));
  return Status::success;
}

}  // namespace

void add_bench(Command root) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      root.subcommand("bench", "Measure speed against a memory copy, the native kernel and PROJ");
  command.choice("--suite", arguments->suite, {"families", "real"},
                 "One case for each common family, or real jobs: random CRSs, heights, grids and more");
  command.option("--seed", arguments->seed, "Chooses the random CRSs of the real jobs");
  command.option("--pairs", arguments->pairs, "The number of random CRSs, 50 by default");
  command.option("--cases", arguments->cases, "A JSON file of cases, in place of the built-in ones");
  command.option("--only", arguments->only, "The names or kinds of the cases to run");
  command.flag("--list", arguments->list, "Print the cases as --cases reads them, and measure nothing");
  command.option("--tolerance", arguments->tolerance, "Metres that a result may lie from the exact answer");
  command.choice("--backend", arguments->backend, {"auto", "cpu", "cuda"},
                 "auto takes a GPU if there is one");
  command.choice("--transcendentals", arguments->transcendentals, {"auto", "native", "accelerated"},
                 "The policy");
  command.option("--strategy", arguments->strategy, "Force one strategy, by its ID");
  command.option("--size", arguments->size, "Points a call; 0 means 2^25 on a GPU and 2^20 on the CPU");
  command.option("--threads", arguments->threads, "CPU cores; 0 means all");
  command.flag("--no-native", arguments->no_native, "Leave out the native kernel, which is slow to compile");
  command.flag("--outside", arguments->outside, "Also run fits with 10%, 50% and 100% of the points outside");
  command.flag("--first-result", arguments->first_result, "Time one case from its names to its first result");
  command.flag("--json", arguments->json, "Print JSON in place of the table");
  command.option("-o,--output", arguments->save, "Also write the JSON to this file");
  command.action([arguments] { return run(*arguments); });
}

}  // namespace warpsmith::cli
