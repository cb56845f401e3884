// Picks the flags that change what the source means out of an nvcc or Clang command line. All others
// concern code generation, and are dropped.
#include "tools/audit/jobs.h"

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/fail.h"
#include "base/files.h"
#include "registry/text.h"
#include "tools/audit/toolkit.h"

namespace warpsmith::audit {
namespace {

namespace fs = std::filesystem;

enum class Meaning { path, list, joined, switched, architecture, gencode, rdc, toolkit, file, host, skip };

struct Flag {
  std::string_view names;
  Meaning meaning;
  std::string_view clang;
};

constexpr Flag known_flags[] = {
    {"-I --include-path", Meaning::path, "-I"},
    {"-isystem --system-include", Meaning::path, "-isystem"},
    {"-iquote", Meaning::path, "-iquote"},
    {"-idirafter", Meaning::path, "-idirafter"},
    {"-include --pre-include", Meaning::path, "-include"},
    {"-D --define-macro", Meaning::list, "-D"},
    {"-U --undefine-macro", Meaning::list, "-U"},
    {"-std --std", Meaning::joined, "-std="},
    {"-stdlib", Meaning::joined, "-stdlib="},
    {"--sysroot", Meaning::joined, "--sysroot="},
    {"--gcc-toolchain", Meaning::joined, "--gcc-toolchain="},
    {"--gcc-install-dir", Meaning::joined, "--gcc-install-dir="},
    {"-nocudainc -nogpuinc", Meaning::switched, "-nocudainc"},
    {"-extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda", Meaning::switched,
     "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-relaxed-constexpr --expt-relaxed-constexpr", Meaning::switched, "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"-dc --device-c -fgpu-rdc", Meaning::switched, "-fgpu-rdc"},
    {"-rdc --relocatable-device-code", Meaning::rdc, "-fgpu-rdc"},
    {"-arch --gpu-architecture --cuda-gpu-arch --offload-arch", Meaning::architecture},
    {"-gencode --generate-code", Meaning::gencode},
    {"--cuda-path", Meaning::toolkit},
    {"-optf --options-file", Meaning::file},
    {"-Xcompiler --compiler-options", Meaning::host},
    // Their values may look like flags.
    {"-Xptxas --ptxas-options -Xlinker --linker-options -Xnvlink --nvlink-options -Xcudafe -Xfatbin -Xclang",
     Meaning::skip},
};

/// Splits one of nvcc's lists, in which `\,` is a comma and so is one inside quotes.
std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    quoted ^= text[at] == '"';
    if (text[at] == ',' && !quoted) {
      items.emplace_back();
    } else {
      at += text.substr(at).starts_with("\\,");
      items.back() += text[at];
    }
  }
  std::erase(items, "");
  return items;
}

void add_targets(std::string_view name, std::vector<Target>& targets) {
  const auto add = [&](const Target& target) {
    if (std::ranges::count(targets, target) == 0) targets.push_back(target);
  };
  if (name == "native") return;
  if (name == "all" || name == "all-major") {
    for (const Target& target : Target::all()) {
      const bool major = target.number() % 10 == 0 || target == Target();
      // Toolkits before 13.4 have no sm_107.
      if (target.kind() == Target::Kind::plain && target.includes(Target()) && target.number() != 107 &&
          (major || name == "all"))
        add(target);
    }
    return;
  }
  const bool is_virtual = name.starts_with("compute_") || name.starts_with("lto_");
  add(Target::parse(is_virtual ? "sm" + std::string(name.substr(name.find('_'))) : std::string(name)));
}

struct Settings {
  std::vector<std::string> flags;
  std::vector<std::string> architectures;
  std::string cuda_path;
};

struct FlagReader {
  Settings& settings;
  fs::path directory;
  bool comma_lists;
  int depth = 0;

  void read(std::span<const std::string> arguments) const {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string_view argument = arguments[i];
      if (argument.starts_with('@')) read_options_file(argument.substr(1));
      for (const Flag& flag : known_flags) {
        for (const std::string_view name : registry::split(flag.names, ' ')) {
          if (!argument.starts_with(name)) continue;
          const std::string_view rest = argument.substr(name.size());
          if (flag.meaning == Meaning::switched) {
            if (rest.empty()) settings.flags.emplace_back(flag.clang);
          } else if (rest.empty()) {
            if (++i == arguments.size()) fail("{} needs a value", name);
            take(flag, arguments[i]);
          } else if (rest[0] == '=') {
            take(flag, rest.substr(1));
          } else if (name.size() == 2 || (name == "-isystem" && rest[0] != '-')) {
            take(flag, rest);
          }
        }
      }
    }
  }

  void read_options_file(std::string_view name) const {
    constexpr int max_depth = 16;
    if (depth == max_depth) fail("the options file {} includes itself", name);
    FlagReader{settings, directory, comma_lists, depth + 1}.read(
        split_arguments(read_file(directory / name)));
  }

  void take(const Flag& flag, std::string_view value) const {
    const std::vector<std::string> items = split_list(value);
    switch (flag.meaning) {
      case Meaning::path:
      case Meaning::list:
        for (const std::string& item : comma_lists ? items : std::vector{std::string(value)}) {
          // A file to include that is not in the directory is looked for on the include path.
          const bool resolve = flag.meaning == Meaning::path && fs::exists(directory / item);
          settings.flags.emplace_back(flag.clang);
          settings.flags.push_back(resolve ? (directory / item).string() : item);
        }
        break;
      case Meaning::joined:
        settings.flags.push_back(std::string(flag.clang).append(value));
        break;
      case Meaning::rdc:
        if (value == "true") settings.flags.emplace_back(flag.clang);
        break;
      case Meaning::architecture:
        settings.architectures.insert(settings.architectures.end(), items.begin(), items.end());
        break;
      case Meaning::gencode:
        // The virtual architecture decides both __CUDA_ARCH__ and the PTX target.
        for (const std::string& item : items) {
          if (item.starts_with("arch=")) settings.architectures.push_back(item.substr(item.find('=') + 1));
        }
        break;
      case Meaning::toolkit:
        settings.cuda_path = directory / value;
        break;
      case Meaning::file:
        for (const std::string& item : items) read_options_file(item);
        break;
      case Meaning::host: {
        // nvcc preprocesses device code with the host compiler, so its macros and paths count.
        std::string words;
        for (const std::string& item : items) words += item + ' ';
        FlagReader{settings, directory, false, depth}.read(split_arguments(words));
        break;
      }
      default:
        break;
    }
  }
};

bool is_nvcc(const CompileCommand& command) {
  return !command.arguments.empty() && fs::path(command.arguments[0]).stem() == "nvcc";
}

bool compiles_cuda(const CompileCommand& command) {
  const std::vector<std::string>& words = command.arguments;
  const auto is_language = [](std::string_view flag, std::string_view value) {
    return (flag == "-x" || flag == "--x") && (value == "cu" || value == "cuda");
  };
  return command.file.ends_with(".cu") || std::ranges::adjacent_find(words, is_language) != words.end() ||
         std::ranges::count(words, "-xcuda") + std::ranges::count(words, "-x=cu") > 0;
}

std::vector<CompileCommand> read_database(const std::string& build) {
  const fs::path path =
      fs::absolute(fs::is_directory(build) ? fs::path(build) / "compile_commands.json" : fs::path(build));
  std::vector<CompileCommand> commands = read_compile_commands(path);
  std::erase_if(commands, [](const CompileCommand& command) { return !compiles_cuda(command); });
  if (commands.empty()) fail("{} lists no CUDA source", path.string());
  for (CompileCommand& command : commands) {
    command.directory = path.parent_path() / command.directory;
    command.file = fs::weakly_canonical(fs::path(command.directory) / command.file);
  }
  return commands;
}

/// The commands of a file. One that the build does not list, such as a header, borrows its nearest
/// neighbour's.
std::vector<CompileCommand> commands_for(const std::string& name,
                                         const std::vector<CompileCommand>& database) {
  if (!fs::is_regular_file(name))
    fail("{}: {}", name, fs::exists(name) ? "not a regular file" : "no such file");
  const std::string file = fs::canonical(name);
  if (database.empty()) return {{fs::current_path(), file}};
  std::vector<CompileCommand> commands;
  for (const CompileCommand& command : database) {
    if (command.file == file) commands.push_back(command);
  }
  if (!commands.empty()) return commands;
  CompileCommand nearest = std::ranges::max(database, {}, [&](const CompileCommand& command) {
    return std::ranges::mismatch(file, command.file).in1 - file.begin();
  });
  nearest.file = file;
  return {nearest};
}

}  // namespace

std::vector<Job> list_jobs(const Options& options) {
  if (options.files.empty() && options.build.empty()) fail("name a file to check, or a build with -p");
  const std::vector<CompileCommand> database =
      options.build.empty() ? std::vector<CompileCommand>() : read_database(options.build);
  std::vector<CompileCommand> commands = options.files.empty() ? database : std::vector<CompileCommand>();
  for (const std::string& file : options.files) {
    for (CompileCommand& command : commands_for(file, database)) commands.push_back(std::move(command));
  }

  Settings own{{}, options.architectures, options.cuda_path};
  FlagReader{own, fs::current_path(), false}.read(options.flags);
  Toolkits toolkits;
  std::vector<Job> jobs;
  for (const CompileCommand& command : commands) {
    Settings build;
    FlagReader{build, command.directory, is_nvcc(command)}.read(command.arguments);
    build.flags.insert(build.flags.end(), own.flags.begin(), own.flags.end());
    const Toolkit& toolkit = toolkits.find(own.cuda_path.empty() ? build.cuda_path : own.cuda_path,
                                           is_nvcc(command) ? command.arguments[0] : "");
    std::vector<Target> targets;
    for (const std::string& name : (own.architectures.empty() ? build : own).architectures) {
      add_targets(name, targets);
    }
    const auto add = [&](const std::optional<Target>& target) {
      // With no target, the one that leaves the most hand-written PTX visible to the preprocessor.
      ParseRequest request =
          make_request(toolkit, target.value_or(Target::parse("sm_90a")), build.flags, command.file);
      request.directory = command.directory;
      request.system_headers = options.system_headers;
      jobs.push_back({command.file, target, std::move(request), toolkit.ptx_version()});
    };
    if (targets.empty()) add(std::nullopt);
    for (const Target& target : targets) add(target);
  }
  return jobs;
}

}  // namespace warpsmith::audit
