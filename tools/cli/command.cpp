#include "tools/cli/command.h"

#include <CLI/CLI.hpp>
#include <cstdio>

#include "warpsmith/error.h"

namespace warpsmith::cli {

Command Command::subcommand(const std::string& name, const std::string& help) {
  app_->require_subcommand(1);
  return {*app_->add_subcommand(name, help)->require_subcommand(0, 0), *chosen_};
}

void Command::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void Command::option(const std::string& name, std::string& value, const std::string& help) {
  app_->add_option(name, value, help)->capture_default_str();
}

void Command::option(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  app_->add_option(name, values, help);
}

void Command::option(const std::string& name, std::uint64_t& value, const std::string& help) {
  const auto whole = [](const std::string& text) {
    const bool digits = text.find_first_not_of("0123456789") == std::string::npos;
    return digits ? std::string() : text + " is not a whole number of zero or more";
  };
  app_->add_option(name, value, help)->check(whole)->capture_default_str();
}

void Command::option(const std::string& name, double& value, const std::string& help) {
  app_->add_option(name, value, help);
}

void Command::option(const std::string& name, std::vector<double>& values, int count,
                     const std::string& help) {
  app_->add_option(name, values, help)->expected(count)->allow_extra_args(false)->delimiter(',');
}

void Command::choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                     const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::IsMember(choices))->capture_default_str();
}

void Command::require(const std::string& name) { app_->get_option(name)->required(); }

void Command::action(std::function<Status()> run) {
  app_->callback([chosen = chosen_, run = std::move(run)] { *chosen = run; });
}

namespace {

int report(const char* message, Status status) {
  std::fprintf(stderr, "warpsmith: %s\n", message);
  return static_cast<int>(status);
}

}  // namespace

int run_program(int argc, char** argv, const std::function<void(Command)>& declare) {
  CLI::App app("Reprojects coordinates on the GPU or the CPU, and generates, checks and diffs PTX.",
               "warpsmith");
  app.set_version_flag("--version", version());
  std::function<Status()> chosen;
  try {
    declare(Command(app, chosen));
    app.parse(argc, argv);
    const Status status = chosen();
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
      return report("cannot write to standard output", Status::bad_input);
    }
    return static_cast<int>(status);
  } catch (const CLI::ParseError& error) {
    // CLI11 would only say that a subcommand is required.
    if (app.get_subcommands().empty() && argc > 1 && argv[1][0] != '-') {
      return report(("there is no command '" + std::string(argv[1]) + "'; --help lists them").c_str(),
                    Status::bad_input);
    }
    return app.exit(error) == 0 ? 0 : static_cast<int>(Status::bad_input);
  } catch (const InvalidInput& error) {
    return report(error.what(), Status::bad_input);
  } catch (const Unsupported& error) {
    return report(error.what(), Status::bad_input);
  } catch (const std::exception& error) {
    return report(error.what(), Status::backend_failure);
  }
}

}  // namespace warpsmith::cli
