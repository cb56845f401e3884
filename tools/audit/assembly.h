// The text of an asm statement, read as PTX and reduced to what the rules ask about.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/audit/frontend.h"
#include "warpsmith/registry.h"

namespace warpsmith::audit {

/// One appearance of a C++ operand in an instruction.
struct Use {
  /// `inside` is part of an expression, a list or a guard, or carries a selector such as `.b0`.
  enum class Place { whole, element, address, inside };

  std::size_t operand;
  std::size_t position;  ///< Among the instruction's operands.
  Place place;
  std::size_t lanes;  ///< Of the vector that it is an element of.
  bool written;
};

struct Instruction {
  std::string spelling;
  std::optional<FormContract> contract;
  std::string guard;                   ///< "@!p", or empty.
  std::vector<std::string> arguments;  ///< As text.
  std::vector<Use> uses;
  std::vector<std::string> special_registers;

  std::string_view opcode() const;
  /// Whether the spelling starts with one of some blank-separated prefixes.
  bool is(std::string_view prefixes) const;
  /// Whether it has one of some blank-separated modifiers, with or without a `::` qualifier.
  bool has(std::string_view modifiers) const;
};

struct Declaration {
  std::string name;
  bool is_label;
  bool is_range;  ///< `r<4>` declares r0 to r3.
  int depth;      ///< Of braces, from the start of the statement.

  bool declares(std::string_view used) const;
};

struct Assembly {
  const Site* site = nullptr;
  std::vector<Instruction> instructions;
  std::vector<Declaration> declarations;
  std::set<std::string> free_names;        ///< Used, but declared elsewhere.
  std::set<std::string> missing_operands;  ///< "%3", "%[name]".
  int open_braces = 0;                     ///< Negative when it closes those of an earlier statement.
  bool complete = true;                    ///< False when a "C" operand supplies text that is not known.
  std::string syntax_error;
};

Assembly read_assembly(const Site& site);

}  // namespace warpsmith::audit
