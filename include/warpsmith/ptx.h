// PTX as data: a lossless syntax tree, its normal and canonical forms, differences, statistics and
// translation to C++. Nothing here checks that PTX is valid; that is the work of ptxas.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "warpsmith/error.h"

namespace warpsmith::ptx {
class Tree;
}

#pragma GCC visibility push(default)
namespace warpsmith::ptx {

/// What a node is. The comments list its children; `?` marks an optional one and `*` any number.
enum class Kind : std::uint8_t {
  // Statements.
  module,       ///< statement*
  function,     ///< keyword* results? name parameters? directive* block?
  block,        ///< statement*
  variable,     ///< (keyword | number | list)* declarator*, as in `.shared .align 4 .b8 a[8], b[8];`
  directive,    ///< keyword operand*; `.section` ends in a block, `.callprototype` is laid out as a function
  label,        ///< name
  instruction,  ///< guard? opcode keyword* operand*; the keywords are modifiers written after a blank

  // Parts of statements.
  results,      ///< variable*
  parameters,   ///< variable*
  declarator,   ///< name count? extent* initializer?
  count,        ///< number, as in `%r<12>`
  extent,       ///< operand?, as in `[64]` and `[]`
  initializer,  ///< operand
  guard,        ///< operation? name, as in `@!%p1`

  // Operands, which names, numbers and strings are too.
  address,     ///< operand*, in square brackets
  vector,      ///< operand*, in braces
  list,        ///< operand*, in parentheses
  expression,  ///< operands and operations in the order written: `%rd1+8`, `%p|%q`, `generic(table)`

  // Leaves.
  name,       ///< `%r1`, `%tid.x`, `$L__BB0_2`, `_`
  number,     ///< `-1`, `0x1F`, `0f3F800000`, `8.0`
  string,     ///< With its quotes.
  opcode,     ///< With its modifiers: `ld.global.nc.f64`
  keyword,    ///< `.reg`, `.b32`
  operation,  ///< `+`, `!`, `<<`
  opaque,     ///< A statement that the parser does not know, kept as written.
};

std::string_view to_string(Kind kind);

/// A place in the parsed text. Lines and columns count from 1, columns in bytes. All zero for edited text.
struct Position {
  std::size_t offset = 0;
  std::size_t line = 0;
  std::size_t column = 0;
};

/// `what()` is "file:line:column: reason", then the source line and a caret.
class ParseError : public InvalidInput {
 public:
  ParseError(const std::string& message, Position position, std::string reason)
      : InvalidInput(message), position_(position), reason_(std::move(reason)) {}

  Position position() const noexcept { return position_; }
  const std::string& reason() const noexcept { return reason_; }

 private:
  Position position_;
  std::string reason_;
};

class Nodes;

/// A handle on a node, valid as long as its module. A missing node is false, and has no text or children.
class Node {
 public:
  Node() = default;
  explicit operator bool() const { return tree_ != nullptr; }
  bool operator==(const Node&) const = default;

  /// Throws InvalidInput on a missing node.
  Kind kind() const;
  bool is(Kind kind) const;
  /// The text of a leaf; empty for other nodes, which `format` prints.
  std::string_view text() const;
  /// The blanks and comments before the node.
  std::string_view leading_trivia() const;
  Position position() const;

  /// Brackets and separators are not among the children.
  Nodes children() const;
  /// The first child of a kind.
  Node child(Kind kind) const;
  Node next_sibling() const;

  /// The name of a function, label, declarator or guard, or the keyword of a directive.
  std::string_view name() const;
  /// Whether a keyword such as `.entry` or `.shared` is among the children.
  bool has_keyword(std::string_view keyword) const;
  /// An instruction's opcode with all its modifiers.
  std::string opcode() const;
  /// What follows the opcode of an instruction or the keyword of a directive.
  Nodes operands() const;

 private:
  friend class Tree;
  Node(const Tree* tree, std::uint32_t index) : tree_(tree), index_(index) {}

  const Tree* tree_ = nullptr;
  std::uint32_t index_ = 0;
};

/// A node and the siblings after it.
class Nodes {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Node;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Node;

    Iterator() = default;
    explicit Iterator(Node node) : node_(node) {}
    Node operator*() const { return node_; }
    Iterator& operator++() { return *this = Iterator(node_.next_sibling()); }
    Iterator operator++(int) { return std::exchange(*this, Iterator(node_.next_sibling())); }
    bool operator==(const Iterator&) const = default;

   private:
    Node node_;
  };

  explicit Nodes(Node first) : first_(first) {}
  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return {}; }
  bool empty() const { return !first_; }
  /// These two walk the siblings. An index past the end gives a missing node.
  std::size_t size() const;
  Node operator[](std::size_t index) const;

 private:
  Node first_;
};

/// Owns a tree. Edits keep every handle and every string_view valid, and change no other node's text.
class Module {
 public:
  explicit Module(std::unique_ptr<Tree> tree);
  Module(Module&&) noexcept;
  Module& operator=(Module&&) noexcept;
  ~Module();

  Node root() const;
  const std::string& file_name() const;
  std::size_t opaque_count() const;

  /// Replaces a statement, an operand, an opcode or a keyword with one of the same sort, which the handle
  /// then names. Throws ParseError, and changes nothing, if the text is anything else.
  void replace(Node node, std::string_view text);
  /// Each adds one statement, on a line of its own with its neighbour's indentation, and returns it.
  Node insert_before(Node statement, std::string_view text);
  Node insert_after(Node statement, std::string_view text);
  /// Removes a statement. Comments around it stay.
  void erase(Node statement);

 private:
  std::unique_ptr<Tree> tree_;
};

inline constexpr std::size_t max_file_size = std::size_t{1} << 31;
inline constexpr int max_nesting = 256;

/// Each throws ParseError on broken syntax and InvalidInput on text over `max_file_size`.
Module parse(std::string text, std::string file_name = "<ptx>");
Module parse_file(const std::string& path);
/// Parses statements as found in a function body or an inline `asm` string. Names may hold `%0`, `%[name]`,
/// `%%` and `%=`, and braces need not balance.
Module parse_fragment(std::string text, std::string file_name = "<asm>");

/// The text of the tree: the parsed bytes exactly, apart from edits.
std::string format(const Module& module);
/// The text of one node, without the trivia before it or a comma after it.
std::string format(Node node);

/// Called on each node in source order. It may edit; statements inserted beside the current one are skipped.
class Visitor {
 public:
  virtual ~Visitor() = default;
  /// Returns whether to visit the node's children.
  virtual bool enter(Node node) = 0;
  virtual void leave(Node /*node*/) {}
};

void walk(Node node, Visitor& visitor);
/// Calls `visit` on every node of a kind at or below `node`, in source order.
void for_each(Node node, Kind kind, const std::function<void(Node)>& visit);

// Forms.

/// The module without comments, in a fixed layout of one statement a line.
Module normalize(const Module& module);

/// The normal form, with registers, labels, parameters, internal variables and defined functions named in
/// order of appearance, and each function's scalar registers declared at its top. Two modules that differ
/// only in such names give the same text. Special registers, names that the linker resolves and names that
/// an opaque statement mentions are kept. `.shared::cta` becomes `.shared` where the instruction takes both.
Module canonicalize(const Module& module);

// Statistics.

enum class InstructionClass { fp64, fp32, fp16, integer, special, tensor, memory, sync, control, move };
inline constexpr std::size_t instruction_class_count = 10;
std::string_view to_string(InstructionClass kind);
/// The class of an opcode with its modifiers, such as "fma.rn.f64".
InstructionClass classify(std::string_view opcode);

/// Instructions counted as written, not as executed.
struct InstructionMix {
  std::array<std::size_t, instruction_class_count> counts = {};

  std::size_t& operator[](InstructionClass kind) { return counts[static_cast<std::size_t>(kind)]; }
  std::size_t operator[](InstructionClass kind) const { return counts[static_cast<std::size_t>(kind)]; }
  std::size_t total() const;
  bool operator==(const InstructionMix&) const = default;
};

struct FunctionStats {
  std::string name;
  bool entry = false;
  InstructionMix mix;
  /// The virtual registers in use, by declared type ("b32", "pred"). ptxas allocates the real ones.
  std::map<std::string, std::size_t> registers;
  /// Static shared memory that the function or its callees name.
  std::uint64_t shared_bytes = 0;
  bool dynamic_shared = false;
  std::uint64_t local_bytes = 0;
  std::uint64_t parameter_bytes = 0;
};

struct Stats {
  std::vector<FunctionStats> functions;  ///< Those with a body, in order.
  std::size_t opaque_statements = 0;
};

Stats stats(const Module& module);
std::string to_text(const Stats& stats);
std::string to_json(const Stats& stats);

// Differences.

struct DiffOptions {
  bool canonical = false;     ///< Ignore the names that `canonicalize` replaces.
  bool entry_only = false;    ///< Leave out every `.func`.
  bool ignore_debug = false;  ///< Leave out `.loc`, `.file`, sections and labels that no code names.
  std::size_t context = 3;    ///< Unchanged lines around each difference.
  bool entry_names = false;   ///< With `canonical`: a kernel's name counts all the same.
};

struct DiffLine {
  enum class Change { none, removed, added };

  Change change;
  std::uint32_t old_line;  ///< In the parsed text; 0 on the side that lacks the line.
  std::uint32_t new_line;
  std::string text;  ///< In normal form. A canonical diff writes both sides in the old side's names.
};

/// An instruction with an effect beyond its result, of which there are now more or fewer.
struct EffectChange {
  std::string category;  ///< fence, barrier, atomic, ordered access, collective, store, call, other, unknown
  std::string opcode;
  std::size_t gained = 0;
  std::size_t lost = 0;
};

/// The differences in one function, or outside all functions.
struct DiffGroup {
  std::string old_name;  ///< Empty for an added function. Both are empty outside functions.
  std::string new_name;
  std::size_t count = 0;  ///< A line that is added, removed or replaced counts once.
  std::vector<EffectChange> effects;
  std::vector<std::vector<DiffLine>> hunks;
};

struct Renaming {
  std::string old_name;
  std::string new_name;
};

struct Diff {
  std::string old_file;
  std::string new_file;
  std::vector<EffectChange> effects;  ///< The sum over the groups, with the gravest category first.
  InstructionMix old_mix;
  InstructionMix new_mix;
  std::vector<DiffGroup> groups;
  /// The kernels that a host program must launch by another name. An empty canonical diff may have some.
  std::vector<Renaming> renamed_entries;

  bool empty() const { return groups.empty(); }
  std::size_t count() const;
};

/// Empty when the two normal forms, or with `canonical` the two canonical forms, are the same, except that a
/// function is compared with the one of its own name, if there is one.
Diff diff(const Module& old_module, const Module& new_module, const DiffOptions& options = {});
/// The summary and then the hunks; empty for an empty diff. `color` adds ANSI escapes.
std::string to_text(const Diff& diff, bool color = false);
/// "renamed kernel: old -> new"
std::string to_text(const Renaming& renaming);
std::string to_json(const Diff& diff);

// Translation to C++.

/// A node that `transpile` cannot express. It may well be valid PTX.
struct Rejection {
  /// From the root, with each node's place among the siblings of its kind:
  /// "function(k)/block[0]/variable[2]".
  std::string path;
  Position position;
  std::string reason;
};

enum class Language { cpp, python };

struct TranspileOptions {
  std::string function = "build_module";
  /// The target to build for, such as "sm_90", in place of the module's own.
  std::string target = {};
  /// In Python, the function is written against `warpsmith.builder`.
  Language language = Language::cpp;
};

/// Every rejection, in source order, and at most one a statement.
std::vector<Rejection> validate_transpilable(const Module& module);
std::vector<Rejection> validate_transpilable(const Module& module, const TranspileOptions& options);

/// A C++ source file that defines `warpsmith::builder::Module FUNCTION()`, which builds the same kernels.
/// Throws Unsupported with the rejections, if there are any.
std::string transpile(const Module& module, std::string_view function = "build_module");
std::string transpile(const Module& module, const TranspileOptions& options);

}  // namespace warpsmith::ptx
#pragma GCC visibility pop
