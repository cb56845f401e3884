// The text of an asm statement, read as PTX and reduced to what the rules ask about.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "registry/decision.h"
#include "tools/audit/frontend.h"

namespace warpsmith::audit {

/// One appearance of a C++ operand in an instruction.
struct Use {
  std::size_t operand;
  bool written;
};

/// One appearance of a register that the statement declares.
struct OwnUse {
  std::string name;
  std::size_t declaration;
  bool written;
};

struct Instruction {
  std::string spelling;
  std::optional<FormContract> contract;
  std::string guard;                   ///< "@!p", or empty.
  std::vector<std::string> arguments;  ///< As text.
  std::vector<Use> uses;
  std::vector<OwnUse> own_uses;
  /// The registry's, on the text as written. The leaf of a C++ operand is its number.
  registry::Decision decision;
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
  bool is_range;                ///< `r<4>` declares r0 to r3.
  int depth;                    ///< Of braces, from the start of the statement.
  std::optional<PtxType> type;  ///< Of a register.
  std::size_t lanes = 1;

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
  bool has_unknown_statement = false;
  std::string syntax_error;
};

/// The constraint without '=', '+' and '&'. That of a tied input is its output's.
std::string_view constraint_letters(const Site& site, const Operand& operand);
/// The register that a constraint's letters ask for, if any. Both compilers declare integers as untyped bits.
std::optional<PtxType> register_type(std::string_view letters);

Assembly read_assembly(const Site& site);

}  // namespace warpsmith::audit
