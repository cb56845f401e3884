// How a subcommand declares its options. CLI11 stays behind this header because it is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace warpsmith::cli {

/// The exit status of the program.
enum class Status { success = 0, findings = 1, bad_input = 2, backend_failure = 3 };

/// A name that starts with a dash is an option ("-o,--output"); any other is positional. The variables must
/// outlive the parse: keep them in a shared_ptr that the action captures.
class Command {
 public:
  Command(CLI::App& app, std::function<Status()>& chosen) : app_(&app), chosen_(&chosen) {}

  Command subcommand(const std::string& name, const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);
  void option(const std::string& name, std::string& value, const std::string& help);
  void option(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void option(const std::string& name, std::uint64_t& value, const std::string& help);
  void option(const std::string& name, double& value, const std::string& help);
  /// Exactly `count` numbers, separated by blanks or commas.
  void option(const std::string& name, std::vector<double>& values, int count, const std::string& help);
  void choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  /// Makes an option that was already declared mandatory.
  void require(const std::string& name);
  /// What runs when the user names this command. A warpsmith::Error becomes a message and an exit status.
  void action(std::function<Status()> run);

 private:
  CLI::App* app_;
  std::function<Status()>* chosen_;
};

/// Parses the command line against what `declare` adds to the root command, and runs the chosen action.
int run_program(int argc, char** argv, const std::function<void(Command)>& declare);

}  // namespace warpsmith::cli
