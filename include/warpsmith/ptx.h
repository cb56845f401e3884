// PTX as data: a lossless syntax tree, its normal and canonical forms, differences, statistics and
// translation to C++. Nothing here checks that PTX is valid; that is the work of ptxas.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "warpsmith/error.h"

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

class Tree;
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

}  // namespace warpsmith::ptx
