// What an instruction does, beyond computing its result. The builder, the diff and the audit all ask here.
#pragma once

#include <optional>
#include <string_view>

#include "warpsmith/registry.h"

namespace warpsmith::registry {

/// The part of the machine that an instruction keeps busy.
enum class Unit { arithmetic, special, tensor, memory, sync, control, move };

enum class Action {
  computes,
  acts,            ///< It involves other threads or has a side effect, but touches no memory.
  reads_constant,  ///< Memory that cannot change while the kernel runs.
  hints,           ///< It prefetches, or sets a priority in the cache.
  reads,
  writes,
  updates,   ///< An atomic or a reduction.
  starts,    ///< It sets off something that touches memory and that a later wait completes.
  enqueues,  ///< It needs order only against other such instructions, and their fences and waits.
  prepares,  ///< It sets up a barrier object.
  fences,
  synchronizes,  ///< It arrives at a barrier, or waits.
  branches,
  calls,
  controls,  ///< It ends the thread, or moves the stack.
};

struct Behaviour {
  Action action = Action::computes;
  Unit unit = Unit::arithmetic;
  bool convergent = false;

  /// The threads of a warp, or more, execute it together.
  constexpr Behaviour together() const { return {action, unit, true}; }
  constexpr Behaviour on(Unit other) const { return {action, other, convergent}; }
  /// A load counts as clobbering: inline asm has no way to say that it only reads.
  constexpr Effects effects() const {
    return action == Action::computes ? Effects::pure
           : action == Action::acts   ? Effects::observable
                                      : Effects::clobbers;
  }
};

/// That of the spelling's form, or else of the form whose opcode and leading modifiers come closest. Nothing
/// for an unknown opcode.
std::optional<Behaviour> behaviour_of(std::string_view spelling);

/// How an access takes part in the memory model.
enum class Ordering {
  weak,
  strong,   ///< Volatile, relaxed or memory-mapped: other threads may see it, but it orders nothing else.
  ordered,  ///< It acquires or releases.
};
Ordering ordering_of(std::string_view spelling);

/// The width of the widest floating-point type among the modifiers: 64, 32, 16, or 0 for none.
int float_width(std::string_view spelling);

}  // namespace warpsmith::registry
