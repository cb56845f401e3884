// The operands of a spelling, worked out from the rows of warpsmith/detail/forms.inc.
#pragma once

#include <vector>

#include "warpsmith/registry.h"

namespace warpsmith::registry {

/// One operand of an instruction.
struct Slot {
  enum class Role { source, destination, both };
  enum class Kind {
    scalar,
    vector,
    constant,
    sink,
    pointer,      ///< An address in the state space of `type`.
    location,     ///< An address that is a plain integer: in tensor memory or among the parameters; a handle.
    coordinates,  ///< [handle, {`count` of `type`}]
    rest,
  };
  enum class Predicate { none, optional, always };

  Role role = Role::source;
  Kind kind = Kind::scalar;
  PtxType type = PtxType::b32;
  int count = 1;
  bool optional = false;
  Predicate predicate = Predicate::none;  ///< Beside a destination: d|p.
  std::string_view domain;                ///< Of a constant: "0..7", "4,8,16", "24..256/8", or empty for any.

  bool allows(std::int64_t constant) const;
  std::int64_t first_allowed() const;
};

using Signature = std::vector<Slot>;

/// One for each row that the spelling matches, in their order.
std::vector<Signature> signatures(std::string_view spelling);

}  // namespace warpsmith::registry
