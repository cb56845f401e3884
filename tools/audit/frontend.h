// What the auditor asks of Clang, as plain data. frontend.cpp and storage.cpp alone see Clang's headers.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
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

/// A variable, or an element or a member of one.
struct Place {
  const void* variable = nullptr;  ///< Tells variables apart; null if the expression names none.
  /// Indices and members' numbers, from the outside in. An index that is no constant is empty.
  std::vector<std::optional<std::int64_t>> path = {};

  friend bool operator==(const Place&, const Place&) = default;
};

/// What is known of a value as an address.
struct Address {
  /// A C++ pointer is generic. `converted` is a result of __cvta_generic_to_shared or its like.
  enum class Form { unknown, generic, truncated, converted };
  enum class Space { unknown, global, shared, local, constant };

  Form form = Form::unknown;
  Space memory = Space::unknown;  ///< That it points to.
  Space converted_to = Space::unknown;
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
  Place place;
  Address address;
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

/// What a function does that bears on results in flight.
struct Event {
  enum class Kind { statement, read, call };

  Kind kind;
  std::size_t site = 0;
  std::vector<Place> places = {};  ///< What is read, or the arguments of a call.
  unsigned line = 0;
  const void* callee = nullptr;
  bool named_wait = false;  ///< The callee's name says that it waits.
};

struct Function {
  std::vector<const void*> parameters;  ///< The variables of those passed by pointer or reference, else null.
  std::vector<Event> events;            ///< In the order of the text.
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
  std::map<const void*, Function> functions;  ///< Of device code, without templates' patterns.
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
  /// Errors in this header, and in what it includes, are overlooked.
  std::string lenient_header;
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
