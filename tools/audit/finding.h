// What the auditor reports.
#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/audit/frontend.h"

namespace warpsmith::audit {

enum class Rule {
  missing_volatile,
  missing_memory_clobber,
  carry_crosses_statements,
  constraint_mismatch,
  output_read,
  input_written,
  operand_out_of_range,
  unscoped_declaration,
  unknown_opcode,
  below_floor,
  unchecked_asm,
  invalid_instruction,
  state_space_mismatch,
  output_unwritten,
  unset_register,
  read_before_wait,
};

struct RuleInfo {
  std::string_view name;  ///< Stable: users' comments and scripts hold it.
  std::string_view summary;
};

/// In the order of `Rule`.
inline constexpr std::array<RuleInfo, 16> rules = {{
    {"missing-volatile", "A statement with an output and a side effect is not volatile."},
    {"missing-memory-clobber", "A statement touches or orders memory without a memory clobber."},
    {"carry-crosses-statements", "The carry flag is set in one statement and read in another."},
    {"constraint-mismatch", "A constraint does not fit its operand or its instruction."},
    {"output-read", "The old value of a write-only output is needed."},
    {"input-written", "An instruction writes to an input operand."},
    {"operand-out-of-range", "The text names an operand that the statement does not have."},
    {"unscoped-declaration", "A register or label is declared outside braces."},
    {"unknown-opcode", "An instruction is not part of PTX."},
    {"below-floor", "The target does not have an instruction or a special register."},
    {"unchecked-asm", "A statement could not be checked."},
    {"invalid-instruction", "An instruction's modifiers or operands fit none of its forms."},
    {"state-space-mismatch", "An address is not in the state space that its instruction names."},
    {"output-unwritten", "No instruction writes a write-only output."},
    {"unset-register", "A predicate or another register is read before it is set."},
    {"read-before-wait", "A result of wgmma is read before the wait for it."},
}};

inline std::string_view name(Rule rule) { return rules[static_cast<std::size_t>(rule)].name; }

/// An error does not assemble, or can be shown to miscompile. A warning depends on the code around the
/// statement. A note breaks the rules for inline PTX in a way that no known compiler takes advantage of.
enum class Severity { note, warning, error };

inline std::string_view name(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

/// Replaces `length` bytes of a file.
struct Edit {
  std::string file;
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;

  friend auto operator<=>(const Edit&, const Edit&) = default;
};

/// A change that is safe to make, if the statement's source is plain enough to edit.
struct Repair {
  enum class Kind { none, add_volatile, add_memory_clobber, make_read_write, add_braces };

  Kind kind = Kind::none;
  std::size_t operand = 0;
};

/// A rule's judgement of one site.
struct Verdict {
  const Site* site;
  Rule rule;
  Severity severity;
  std::string reason;
  std::string fix;
  Repair repair;
};

struct Finding {
  Location location;
  Location definition;  ///< Where the statement is spelled, which differs for one inside a macro.
  Rule rule;
  Severity severity;
  std::string reason;
  std::string fix;
  std::vector<Edit> edits;  ///< Empty when the fix needs a person.
  std::set<std::string> targets;
};

}  // namespace warpsmith::audit
