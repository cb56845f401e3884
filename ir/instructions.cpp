// Puts what the registry knows of an instruction in the terms of the statistics and the diff.
#include "ir/instructions.h"

#include <numeric>

#include "registry/behaviour.h"
#include "warpsmith/ptx.h"

namespace warpsmith::ptx {
bool is_among(std::string_view word, std::string_view words) {
  for (size_t at = 0; at < words.size();) {
    const size_t end = std::min(words.find(' ', at), words.size());
    if (words.substr(at, end - at) == word) return true;
    at = end + 1;
  }
  return false;
}

bool has_modifier(std::string_view opcode, std::string_view modifier) {
  for (size_t dot = opcode.find('.'); dot != std::string_view::npos; dot = opcode.find('.')) {
    opcode.remove_prefix(dot + 1);
    if (opcode.substr(0, opcode.find_first_of(".:")) == modifier) return true;
  }
  return false;
}

std::string_view to_string(InstructionClass kind) {
  constexpr std::array<std::string_view, instruction_class_count> names = {
      "fp64", "fp32", "fp16", "integer", "special", "tensor", "memory", "sync", "control", "move"};
  return names.at(static_cast<size_t>(kind));
}

std::size_t InstructionMix::total() const { return std::accumulate(counts.begin(), counts.end(), size_t{0}); }

InstructionClass classify(std::string_view opcode) {
  using enum InstructionClass;
  using registry::Unit;
  switch (registry::behaviour_of(opcode).value_or(registry::Behaviour()).unit) {
    case Unit::special:
      return special;
    case Unit::tensor:
      return tensor;
    case Unit::memory:
      return memory;
    case Unit::sync:
      return sync;
    case Unit::control:
      return control;
    case Unit::move:
      return move;
    case Unit::arithmetic:
      break;
  }
  const int width = registry::float_width(opcode);
  return width == 64 ? fp64 : width == 32 ? fp32 : width == 16 ? fp16 : integer;
}

std::string_view to_string(EffectCategory category) {
  constexpr std::array<std::string_view, 10> names = {"fence",      "barrier", "atomic", "ordered access",
                                                      "collective", "store",   "call",   "other",
                                                      "unknown",    "none"};
  return names.at(static_cast<size_t>(category));
}

EffectCategory effect_of(std::string_view opcode) {
  using enum EffectCategory;
  using registry::Action;
  const std::optional<registry::Behaviour> behaviour = registry::behaviour_of(opcode);
  if (!behaviour) return unknown;
  const Action action = behaviour->action;
  if (action == Action::fences) return fence;
  if (action == Action::synchronizes || action == Action::prepares) return barrier;
  if (action == Action::updates) return atomic;
  if (registry::ordering_of(opcode) != registry::Ordering::weak) return ordered_access;
  if (action == Action::calls) return call;
  if (action == Action::writes) return behaviour->unit == registry::Unit::move ? none : store;
  if (behaviour->convergent) return collective;
  const bool plain = action == Action::computes || action == Action::branches || action == Action::reads ||
                     action == Action::reads_constant;
  return plain ? none : other;
}

}  // namespace warpsmith::ptx
