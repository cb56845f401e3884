// The storage behind Module and Node: one array of 16-byte records that point into the text.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/ptx.h"

namespace warpsmith::ptx {

/// Brackets, separators and trailing trivia: leaves that `format` prints and handles never name.
inline constexpr Kind punctuation = static_cast<Kind>(static_cast<int>(Kind::opaque) + 1);

constexpr bool is_leaf(Kind kind) { return kind >= Kind::name; }
constexpr bool is_statement(Kind kind) {
  return (kind > Kind::module && kind <= Kind::instruction) || kind == Kind::opaque;
}

struct Record {
  /// In `trivia`: it is too long for the field, or an edit has put it elsewhere.
  static constexpr std::uint16_t detached = 0xffff;

  std::uint32_t begin;   ///< Where the first token starts.
  std::uint32_t extent;  ///< A leaf's length, or a branch's first child (0 for none).
  std::uint32_t next;    ///< The next sibling, or 0: record 0 is the root.
  std::uint16_t trivia;  ///< The length of the trivia that ends at `begin`.
  Kind kind;
  char separator;  ///< A comma or semicolon that follows at once, or 0. Saves a third of all records.
};

class Tree {
 public:
  static const Tree& of(Node node) { return *node.tree_; }
  static std::uint32_t index_of(Node node) { return node.index_; }
  Node node(std::uint32_t index) const { return {this, index}; }
  /// The first node from `index` on among its siblings that is no punctuation.
  Node visible(std::uint32_t index) const {
    while (index != 0 && records[index].kind == punctuation) index = records[index].next;
    return index == 0 ? Node() : node(index);
  }

  const char* at(std::uint32_t offset) const {
    if (offset <= source.size()) return source.data() + offset;
    const auto& [start, text] = *std::prev(additions.upper_bound(offset));
    return text.data() + (offset - start);
  }
  std::string_view text(const Record& leaf) const { return {at(leaf.begin), leaf.extent}; }
  std::string_view trivia(const Record& record) const {
    if (record.trivia == Record::detached) return detached_trivia.at(record.begin);
    return {at(record.begin) - record.trivia, record.trivia};
  }
  /// 0 for the text of an edit.
  std::size_t line_of(std::uint32_t offset) const;
  Position position(std::uint32_t offset) const;

  std::string file_name;
  std::string source;
  bool fragment = false;
  std::vector<Record> records;
  /// The number of newlines before each block of `line_stride` bytes.
  std::vector<std::uint32_t> newlines_before;
  static constexpr std::size_t line_stride = 128;
  /// The text of edits, by offsets that continue past the source's.
  std::map<std::uint32_t, std::string> additions;
  std::map<std::uint32_t, std::string_view> detached_trivia;
  /// For each record, the parent or sibling that links to it. Filled by the first edit.
  std::vector<std::uint32_t> referrers;
};

/// What a piece of text is parsed as.
enum class Syntax { module, statement, operand, opcode, keyword };

/// Adds the records of `text`, which is followed by a NUL and lies at `offset`, and returns the top one.
std::uint32_t parse_into(Tree& tree, std::string_view text, std::uint32_t offset, Syntax syntax);

}  // namespace warpsmith::ptx
