// `warpsmith gie`: runs files of PROJ's test vectors.
#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "base/files.h"
#include "tools/cli/gie/runner.h"
#include "tools/cli/job.h"

namespace warpsmith::cli {
namespace {

struct Arguments {
  std::vector<std::string> files;
  std::string backend = "cpu", transcendentals = "native";
  bool json = false, verbose = false;
};

std::string to_json(const std::string& file, const gie::Operation& operation, const gie::Outcome& outcome) {
  nlohmann::json record = {{"file", file},
                           {"line", operation.line},
                           {"operation", operation.definition},
                           {"passed", outcome.passed},
                           {"unsupported", outcome.unsupported},
                           {"refusal", outcome.refusal},
                           {"worst", outcome.worst},
                           {"failures", nlohmann::json::array()}};
  for (const auto& [line, message] : outcome.failures) {
    record["failures"].push_back({{"line", line}, {"message", message}});
  }
  return record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

Status run(const Arguments& arguments) {
  const TransformOptions options = {.transcendentals = arguments.transcendentals == "native"
                                                           ? Transcendentals::native
                                                           : Transcendentals::accelerated,
                                    .backend = parse_backend(arguments.backend)};
  std::vector<std::vector<gie::Operation>> scripts;
  scripts.reserve(arguments.files.size());
  for (const std::string& file : arguments.files) scripts.push_back(gie::parse_script(read_file(file), file));

  std::size_t passed = 0, failed = 0, unsupported = 0;
  const char* separator = "";
  if (arguments.json) fmt::print("{{\"operations\": [");
  for (std::size_t i = 0; i < scripts.size(); ++i) {
    const std::string& file = arguments.files[i];
    for (const gie::Operation& operation : scripts[i]) {
      const gie::Outcome outcome = gie::run(operation, options);
      passed += outcome.passed;
      failed += outcome.failures.size();
      unsupported += outcome.unsupported;
      if (arguments.json) {
        fmt::print("{}\n{}", std::exchange(separator, ","), to_json(file, operation, outcome));
        continue;
      }
      for (const auto& [line, message] : outcome.failures) {
        fmt::print("{}:{}: {}: {}\n", file, line, operation.definition, message);
      }
      if (arguments.verbose && outcome.unsupported > 0)
        fmt::print("{}:{}: {}\n", file, operation.line, outcome.refusal);
    }
  }
  if (arguments.json) {
    fmt::print("],\n\"passed\": {}, \"failed\": {}, \"unsupported\": {}}}\n", passed, failed, unsupported);
  } else {
    fmt::print("{} passed, {} failed, {} unsupported\n", passed, failed, unsupported);
  }
  return failed == 0 ? Status::success : Status::findings;
}

}  // namespace

void add_gie(Command root) {
  const auto arguments = std::make_shared<Arguments>();
  Command command = root.subcommand("gie", "Run files of test vectors in PROJ's gie format");
  command.option("files", arguments->files, "The .gie files");
  command.require("files");
  command.choice("--backend", arguments->backend, {"cpu", "cuda", "reference"}, "Where to run");
  command.choice("--transcendentals", arguments->transcendentals, {"native", "accelerated"},
                 "The policy for special functions");
  command.flag("--verbose", arguments->verbose, "Say why each unsupported operation is so");
  command.flag("--json", arguments->json, "Print a record for every operation");
  command.action([arguments] { return run(*arguments); });
}

}  // namespace warpsmith::cli
