// What the auditor asks of Clang, as plain data. frontend.cpp is the only file that sees Clang's headers.
#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::audit {

/// A place in a file. Lines and columns count from 1, columns in bytes. The file is empty for no place.
struct Location {
  std::string file;  ///< Absolute, with links resolved.
  std::size_t offset = 0;
  unsigned line = 0;
  unsigned column = 0;

  friend auto operator<=>(const Location&, const Location&) = default;
};

struct Operand {
  /// `unknown` is the type of an operand that depends on a template parameter or holds an error.
  enum class Type { unknown, integer, floating, pointer, other };

  std::string constraint;  ///< As written: "=r".
  std::string name;        ///< Of `[name] "r"(x)`.
  Location spelled;        ///< Of the constraint's opening quote.
  Type type = Type::unknown;
  unsigned bits = 0;
  std::string type_name;
  std::optional<std::string> constant;  ///< The text that an "n" or "C" operand stands for.
};

/// One asm statement in device code. A template gives one for its pattern and one for each instantiation.
struct Site {
  enum class Reach {
    pattern,  ///< In a template, before instantiation.
    dead,     ///< In a branch that a constant condition rules out.
    unused,   ///< In an inline function that no audited kernel or external function calls.
    compiled,
  };

  Location location;  ///< Of the keyword, or of the use of the macro that holds it.
  Location keyword;   ///< Where the keyword is spelled.
  Location closing;   ///< Where the closing parenthesis is spelled.
  std::string text;
  bool basic = false;        ///< It has no colon, so '%' is an ordinary character.
  bool is_volatile = false;  ///< As written.
  bool clobbers_memory = false;
  std::size_t clobber_count = 0;
  std::size_t label_count = 0;
  std::size_t output_count = 0;
  std::vector<Operand> operands;  ///< The outputs, then the inputs.

  std::size_t function = 0;  ///< The sites of one function share a number, and are adjacent and in order.
  bool in_kernel = false;
  Reach reach = Reach::compiled;
};

struct ParseFailure {
  Location location;
  std::string message;
};

/// The bytes of an audited file that the preprocessor left out, from the directive on.
struct SkippedRange {
  Location begin;
  std::size_t end = 0;
};

struct TranslationUnit {
  std::vector<Site> sites;
  std::vector<SkippedRange> skipped;
  /// Clang's errors, but for those about an asm statement's text or constraints, which the rules judge.
  std::vector<ParseFailure> failures;
  /// The __shared__ variables whose constructors Clang refused. nvcc accepts them.
  std::vector<Location> refused_shared;
};

/// Text that Clang reads in place of a file, which need not exist.
struct VirtualFile {
  std::string path;
  std::string text;
};

struct ParseRequest {
  std::vector<std::string> command;  ///< For Clang's driver, with the program's name and the file.
  std::string directory;
  std::vector<VirtualFile> virtual_files;
  bool system_headers = false;
};

/// Safe to call from several threads.
TranslationUnit parse_cuda(const ParseRequest& request);

struct CompileCommand {
  std::string directory;
  std::string file;
  std::vector<std::string> arguments;  ///< With the compiler's name.
};

/// Reads a compile_commands.json. Throws InvalidInput.
std::vector<CompileCommand> read_compile_commands(const std::string& path);

/// Splits a command line or a response file as a POSIX shell would.
std::vector<std::string> split_arguments(std::string_view text);

}  // namespace warpsmith::audit
