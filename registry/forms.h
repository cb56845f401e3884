// The operands and the floor of a spelling, worked out from the records of warpsmith/detail/forms.inc.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "warpsmith/registry.h"

namespace warpsmith::registry {

/// The constants that an operand takes.
struct Domain {
  enum class Kind { steps, doublings, fraction };

  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();
  std::int64_t step = 1;
  Kind kind = Kind::steps;  ///< A fraction is a floating-point number above 0 and at most 1.

  bool contains(std::int64_t constant) const;
  /// The least that is not negative.
  std::int64_t usual() const;
  /// "0..7", "24..256/8", "4,8,16"; empty if it takes any.
  std::string text() const;
};

/// One operand of an instruction.
struct Slot {
  enum class Role { source, destination, both };
  enum class Kind {
    scalar,
    vector,
    constant,
    sink,
    pointer,   ///< An address in the state space of `type`.
    location,  ///< An address that is a plain integer: in tensor memory, or among the parameters.
    handle,    ///< A tensor map, texture, surface or endpoint. The slots `inside` share its brackets.
    rest,
  };
  enum class Presence { never, optional, always };

  Role role = Role::source;
  Kind kind = Kind::scalar;
  PtxType type = PtxType::b32;
  int count = 1;
  Domain domain = {};
  std::optional<Domain> last_domain = {};  ///< Of a vector whose last element has its own.
  Presence predicate = Presence::never;    ///< Beside a destination: d|p.
  bool optional = false;
  bool inside = false;
  bool raw = false;             ///< Only an untyped register fits.
  bool integral = false;        ///< Its bits are a number, so nothing of floating point fits.
  bool takes_selector = false;  ///< Of a video instruction: r.b0.
  bool exact_literal = false;   ///< A literal of f32 must be written as one, with 0f.
  bool takes_narrow = false;    ///< A generic address of shared memory may have 32 bits.
  bool takes_literal = true;
  bool takes_wider = false;     ///< A register wider than the type, as ld, st and cvt do.
  bool takes_sink = false;      ///< `_` for a destination, or for some of its elements.
  bool takes_special = false;   ///< A special register.
  bool loose_braces = false;    ///< One element may stand with or without braces.
  bool layered = false;         ///< Its first element is an integer: the layer of a texture.
  bool bounded = false;         ///< As a constant, it is at least the constant before it; see `at_most`.
  bool at_most = false;         ///< The bound is an upper one.
  const char* floor = nullptr;  ///< What giving this operand needs, beyond the form's floor.
};

struct Signature {
  std::vector<Slot> slots;
  Floor floor;
};

/// One for each form that the spelling fits, in the order of the records.
std::vector<Signature> signatures(std::string_view spelling);

/// For a spelling that has no form: "no form of 'add' has these modifiers", and what is wrong with them, if
/// one can be blamed.
std::string why_no_spelling(std::string_view spelling);

/// Every modifier that some form of the opcode has, sorted. A `*` stands for a multiple of 8.
std::vector<std::string_view> modifiers_of(std::string_view opcode);

/// The alternatives of a group of a record's spellings, such as "{rn|<round>}", with its sets spelt out.
std::vector<std::string_view> alternatives_of(std::string_view group);

/// The word that is closest to a misspelt one, if any is within two edits.
std::optional<std::string_view> nearest(std::string_view misspelt,
                                        const std::vector<std::string_view>& words);

}  // namespace warpsmith::registry
