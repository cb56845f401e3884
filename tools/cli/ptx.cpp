// `warpsmith ptx …`: tools for anybody's PTX text.
#include "warpsmith/ptx.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/fail.h"
#include "base/files.h"
#include "tools/cli/command.h"

namespace warpsmith::cli {
namespace {

struct Arguments {
  std::string file;
  std::string other_file;
  std::string output;
  ptx::TranspileOptions transpile;
  bool python = false;
  std::string color = "auto";
  std::uint64_t context = ptx::DiffOptions().context;
  ptx::DiffOptions diff;
  bool json = false;
};

std::string read_standard_input() {
  std::string text;
  std::array<char, 65536> block;
  // Reading stops just past the limit, where the parser refuses.
  while (text.size() <= ptx::max_file_size) {
    const size_t count = std::fread(block.data(), 1, block.size(), stdin);
    if (count == 0) break;
    text.append(block.data(), count);
  }
  if (std::ferror(stdin)) fail("cannot read standard input");
  return text;
}

ptx::Module load(const std::string& path) {
  ptx::Module module = path == "-" ? ptx::parse(read_standard_input(), "<stdin>") : ptx::parse_file(path);
  if (const size_t count = module.opaque_count()) {
    size_t first_line = 0;
    ptx::for_each(module.root(), ptx::Kind::opaque, [&](ptx::Node node) {
      if (first_line == 0) first_line = node.position().line;
    });
    fmt::print(stderr, "warpsmith: {}:{}: unknown statement kept as written ({} in all)\n",
               module.file_name(), first_line, count);
  }
  return module;
}

void write(const std::string& path, std::string_view text) {
  if (path.empty() || path == "-") {
    std::fwrite(text.data(), 1, text.size(), stdout);
  } else {
    write_file_atomically(path, text);
  }
}

bool wants_color(const std::string& choice) {
  if (choice != "auto") return choice == "always";
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
         !(terminal && std::string_view(terminal) == "dumb");
}

Status run_diff(const Arguments& arguments) {
  if (arguments.file == "-" && arguments.other_file == "-") fail("only one side can be standard input");
  ptx::DiffOptions options = arguments.diff;
  options.context = arguments.context;
  ptx::Diff diff;
  {
    // The trees are gone before the report is written, which lowers the peak of memory.
    const ptx::Module old_module = load(arguments.file);
    diff = ptx::diff(old_module, load(arguments.other_file), options);
  }
  if (diff.empty() && !arguments.json) {
    for (const ptx::Renaming& renaming : diff.renamed_entries)
      fmt::print(stderr, "warpsmith: {}\n", to_text(renaming));
  }
  write("", arguments.json ? to_json(diff) : to_text(diff, wants_color(arguments.color)));
  return diff.empty() ? Status::success : Status::findings;
}

}  // namespace

void declare_ptx(Command root) {
  const auto arguments = std::make_shared<Arguments>();
  Command group = root.subcommand("ptx", "Format, compare, measure and translate PTX text");

  using Convert = std::string (*)(const ptx::Module&, const Arguments&);
  const auto filter = [&](const std::string& name, const std::string& help, Convert convert) {
    Command command = group.subcommand(name, help);
    command.option("FILE", arguments->file, "A PTX file, or - for standard input");
    command.require("FILE");
    command.option("-o,--output", arguments->output, "The file to write, which may be FILE itself");
    command.action([arguments, convert] {
      write(arguments->output, convert(load(arguments->file), *arguments));
      return Status::success;
    });
    return command;
  };
  filter("format", "Parse a file and print its tree, which gives the same bytes",
         [](const ptx::Module& module, const Arguments&) { return format(module); });
  filter("normalize", "Print a file without comments, in a fixed layout",
         [](const ptx::Module& module, const Arguments&) { return format(normalize(module)); });
  filter("canonicalize", "Print the normal form with names in order of appearance",
         [](const ptx::Module& module, const Arguments&) { return format(canonicalize(module)); });
  filter("stats", "Print each function's instruction mix, registers and memory",
         [](const ptx::Module& module, const Arguments& given) {
           return given.json ? to_json(stats(module)) : to_text(stats(module));
         })
      .flag("--json", arguments->json, "Print JSON");
  Command translate = filter("transpile", "Print C++ or Python that rebuilds the kernels through the builder",
                             [](const ptx::Module& module, const Arguments& given) {
                               ptx::TranspileOptions options = given.transpile;
                               if (given.python) options.language = ptx::Language::python;
                               return transpile(module, options);
                             });
  translate.option("--function", arguments->transpile.function, "The name of the function");
  translate.flag("--python", arguments->python, "Print Python, not C++");
  translate.option("--target", arguments->transpile.target,
                   "The target to build for, in place of the file's own");

  Command diff = group.subcommand("diff", "Print the differences between two files; exit 1 if there are any");
  diff.option("OLD", arguments->file, "A PTX file, or - for standard input");
  diff.option("NEW", arguments->other_file, "The file to compare it with");
  diff.require("OLD");
  diff.require("NEW");
  diff.flag("--canonical", arguments->diff.canonical,
            "Ignore the names of registers, labels, functions and the like");
  diff.flag("--entry-names", arguments->diff.entry_names,
            "With --canonical, a renamed kernel is a difference");
  diff.flag("--entry-only", arguments->diff.entry_only, "Leave out every .func");
  diff.flag("--ignore-debug", arguments->diff.ignore_debug, "Leave out .loc, .file and debug sections");
  diff.flag("--json", arguments->json, "Print JSON");
  diff.option("-U,--context", arguments->context, "Unchanged lines around each difference");
  diff.choice("--color", arguments->color, {"auto", "always", "never"}, "auto colours a terminal");
  diff.action([arguments] { return run_diff(*arguments); });
}

}  // namespace warpsmith::cli
