// The `warpsmith-audit` program: checks the inline PTX of CUDA sources.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <thread>

#include "tools/audit/report.h"
#include "warpsmith/error.h"

namespace warpsmith::audit {
namespace {

enum Status { clean = 0, errors_found = 1, bad_input = 2, internal_failure = 3 };

struct Arguments {
  Options options;
  std::string format = "text";
  unsigned threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  bool fix = false;
  bool all = false;
  bool strict = false;
};

void declare(CLI::App& app, Arguments& arguments) {
  Options& options = arguments.options;
  app.set_version_flag("--version", version());
  app.footer(
      "Flags after -- are read as nvcc's or Clang's: -I, -D, -std, -arch, -gencode, ...\n"
      "Exit status: 0 no errors, 1 errors, 2 bad usage or a file that could not be parsed.");
  app.add_option("files", options.files, "CUDA sources; with -p and none, all of the build's");
  app.add_option("-p,--build", options.build, "A compile_commands.json, or its folder");
  app.add_option("--arch", options.architectures, "Targets, as sm_80,sm_90a; replaces those of the build")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--cuda-path", options.cuda_path, "A CUDA toolkit, or the nvidia/cu13 folder of its wheels");
  app.add_option("--format", arguments.format, "The form of the report")
      ->check(CLI::IsMember({"text", "json", "sarif"}))
      ->capture_default_str();
  app.add_flag_callback("--json", [&] { arguments.format = "json"; }, "The same as --format json");
  app.add_flag_callback("--sarif", [&] { arguments.format = "sarif"; }, "The same as --format sarif");
  CLI::Option* system = app.add_flag("--system-headers", options.system_headers, "Check system headers too");
  app.add_flag("--fix", arguments.fix, "Apply the safe fixes, and report what remains")->excludes(system);
  app.add_flag("--all", arguments.all, "List the notes too: findings with no known miscompile");
  app.add_flag("--strict", arguments.strict, "List every finding, and exit with status 1 on any");
  app.add_option("-j,--jobs", arguments.threads, "Parses to run at once")->check(CLI::Range(1, 1024));
}

Status run(const Arguments& arguments) {
  const std::vector<Job> jobs = list_jobs(arguments.options);
  Sources sources;
  Report report = run_audit(jobs, arguments.threads, sources);
  if (arguments.fix && !report.unparsed.empty()) {
    std::fputs("warpsmith-audit: nothing was fixed, because a file could not be parsed\n", stderr);
  } else if (const std::size_t fixed = arguments.fix ? apply_edits(report.findings, sources) : 0) {
    sources = {};
    report = run_audit(jobs, arguments.threads, sources);
    report.fixed = fixed;
  }
  const bool with_notes = arguments.all || arguments.strict || arguments.format != "text";
  const std::string text = arguments.format == "json"    ? to_json(report)
                           : arguments.format == "sarif" ? to_sarif(report, sources)
                                                         : to_text(report, sources, with_notes);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InvalidInput("cannot write to standard output");
  }
  std::fputs(to_summary(report, with_notes).c_str(), stderr);
  if (!report.unparsed.empty()) return bad_input;
  return report.count(Severity::error) > 0 || (arguments.strict && !report.findings.empty()) ? errors_found
                                                                                             : clean;
}

Status complain(const std::exception& error, Status status) {
  std::fprintf(stderr, "warpsmith-audit: %s\n", error.what());
  return status;
}

Status run_program(int argc, char** argv) {
  CLI::App app("Checks the inline PTX of CUDA sources against what each instruction does.",
               "warpsmith-audit");
  try {
    Arguments arguments;
    declare(app, arguments);
    char** const end = argv + argc;
    char** const dashes = std::find(argv, end, std::string_view("--"));
    if (dashes != end) arguments.options.flags.assign(dashes + 1, end);
    app.parse(static_cast<int>(dashes - argv), argv);
    return run(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? clean : bad_input;
  } catch (const InvalidInput& error) {
    return complain(error, bad_input);
  } catch (const std::filesystem::filesystem_error& error) {
    return complain(error, bad_input);
  } catch (const std::exception& error) {
    return complain(error, internal_failure);
  }
}

}  // namespace
}  // namespace warpsmith::audit

int main(int argc, char** argv) { return warpsmith::audit::run_program(argc, argv); }
