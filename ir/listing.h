// The comparison form: a module as lines in a fixed layout, with each name resolved to a symbol.
// Normal and canonical text, differences and statistics are all read off it.
#pragma once

#include <span>
#include <unordered_set>

#include "ir/interner.h"
#include "ir/symbols.h"
#include "ir/tree.h"

namespace warpsmith::ptx {

/// Stands for a symbol in the text of a line. The parser lets no control character into a token.
inline constexpr char symbol_mark = '\x01';

enum class Resolve {
  nothing,     ///< Names are plain text.
  synonyms,    ///< Likewise, but from here on two spellings of one instruction are written alike.
  renamable,   ///< Names that may change are symbols, and scalar `.reg` lines are dropped.
  everything,  ///< Likewise, but every declared name is a symbol.
};

struct Symbol {
  std::uint32_t declarator;  ///< The record that has its name: a declarator, label or function.
  std::uint32_t statement;   ///< The record of its declaration.
  std::uint32_t stem;        ///< Interned: how its canonical name starts. A scalar register's tells its type.
  bool module_level : 1;
  bool scalar_register : 1;
  bool family : 1;  ///< Declared with a count. Each member of a scalar family has a symbol of its own.
  bool fixed : 1;   ///< Written into the text by name.
};

struct Line {
  enum class Role : std::uint8_t { statement, instruction, label, header, parameter, body_start };

  std::uint32_t shape;        ///< Interned: the text, with a mark for each symbol.
  std::uint32_t symbols_end;  ///< In Listing::mentions.
  std::uint32_t source_offset;
  std::uint16_t depth;
  Role role;
};

struct Function {
  Node node;
  SymbolId symbol;  ///< no_symbol when its name is plain text.
  std::uint32_t first_line;
  std::uint32_t end_line;
  bool entry;
  bool defined;
};

struct Listing {
  std::span<const SymbolId> symbols_of(std::size_t line) const {
    return {mentions.data() + (line == 0 ? 0 : lines[line - 1].symbols_end),
            mentions.data() + lines[line].symbols_end};
  }
  std::string_view shape_of(std::size_t line) const { return (*strings)[lines[line].shape]; }
  /// The opcode and modifiers of an instruction's line.
  std::string_view opcode_of(std::size_t line) const;
  std::string_view written_name(SymbolId symbol) const {
    return tree->node(symbols[symbol].declarator).name();
  }
  /// The type of a scalar register: ".b32".
  std::string_view register_type(SymbolId symbol) const {
    return tree->node(symbols[symbol].statement).children()[1].text();
  }

  /// Appends a line, indented and without a newline. `name` gives the text of a symbol.
  template <class Name>
  void print(std::size_t line, const Name& name, std::string& out) const {
    out.append(4 * size_t{lines[line].depth}, ' ');
    std::string_view rest = shape_of(line);
    for (const SymbolId symbol : symbols_of(line)) {
      const size_t mark = rest.find(symbol_mark);
      out.append(rest.substr(0, mark));
      name(symbol, out);
      rest.remove_prefix(mark + 1);
    }
    out.append(rest);
    // The comma is no part of the shape, so that a new last parameter is one difference and not two.
    if (lines[line].role == Line::Role::parameter && lines[line + 1].role == Line::Role::parameter)
      out += ',';
  }

  const Tree* tree;
  const Interner* strings;
  std::vector<Line> lines;
  std::vector<SymbolId> mentions;
  std::vector<Symbol> symbols;
  std::vector<Function> functions;
  /// The `bare_stem` of each name that is plain text, which canonical names must avoid.
  std::unordered_set<std::string_view> stems_in_use;
};

/// A name without the digits and marks that end it.
inline std::string_view bare_stem(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789_$") + 1);
}

/// Listings that share `strings` can be compared by number. Of `options`, `canonical` and `context` do not
/// matter.
Listing make_listing(const Module& module, Resolve resolve, Interner& strings,
                     const DiffOptions& options = {});

}  // namespace warpsmith::ptx
