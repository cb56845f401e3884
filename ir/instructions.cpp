// Sorts instructions into classes for the mix, and into categories of effects by the registry's contracts.
#include "ir/instructions.h"

#include <numeric>

#include "warpsmith/ptx.h"
#include "warpsmith/registry.h"

namespace warpsmith::ptx {
namespace {

bool has_any_modifier(std::string_view opcode, std::string_view modifiers) {
  for (size_t dot = opcode.find('.'); dot != std::string_view::npos; dot = opcode.find('.')) {
    opcode.remove_prefix(dot + 1);
    if (is_among(opcode.substr(0, opcode.find_first_of(".:")), modifiers)) return true;
  }
  return false;
}

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
  for (size_t at = 0; at < words.size();) {
    const size_t end = std::min(words.find(' ', at), words.size());
    if (words.substr(at, end - at) == word) return true;
    at = end + 1;
  }
  return false;
}

bool has_modifier(std::string_view opcode, std::string_view modifier) {
  return has_any_modifier(opcode, modifier);
}

std::string_view to_string(InstructionClass kind) {
  constexpr std::array<std::string_view, instruction_class_count> names = {
      "fp64", "fp32", "fp16", "integer", "special", "tensor", "memory", "sync", "control", "move"};
  return names.at(static_cast<size_t>(kind));
}

std::size_t InstructionMix::total() const { return std::accumulate(counts.begin(), counts.end(), size_t{0}); }

InstructionClass classify(std::string_view opcode) {
  using enum InstructionClass;
  const std::string_view base = base_of(opcode);
  if (is_among(base, "mov selp slct cvta prmt shfl movmatrix mapa")) return move;
  if (is_among(base, "ld st") && has_modifier(opcode, "param")) return move;
  if (is_among(base,
               "ld st ldu atom red cp prefetch prefetchu ldmatrix stmatrix multimem tex tld4 txq suld sust "
               "sured suq discard applypriority tensormap alloca")) {
    return memory;
  }
  if (is_among(base, "bra brx call ret exit trap brkpt nanosleep pmevent setmaxnreg")) return control;
  if (is_among(base,
               "bar barrier mbarrier fence membar vote match redux elect activemask griddepcontrol "
               "clusterlaunchcontrol")) {
    return sync;
  }
  if (is_among(base, "mma wmma wgmma tcgen05")) return tensor;
  if (is_among(base, "sin cos ex2 lg2 tanh rcp rsqrt sqrt")) return special;
  if (has_modifier(opcode, "f64")) return fp64;
  if (has_any_modifier(opcode, "f32 f32x2")) return fp32;
  if (has_any_modifier(opcode, "f16 f16x2 bf16 bf16x2")) return fp16;
  return integer;
}

std::string_view to_string(EffectCategory category) {
  constexpr std::array<std::string_view, 10> names = {"fence",      "barrier", "atomic", "ordered access",
                                                      "collective", "store",   "call",   "other",
                                                      "unknown",    "none"};
  return names.at(static_cast<size_t>(category));
}

EffectCategory effect_of(std::string_view opcode) {
  using enum EffectCategory;
  const std::optional<FormContract> contract = form_contract(opcode);
  if (!contract) return unknown;
  if (contract->effects == Effects::pure && !contract->convergent) return none;

  const std::string_view base = base_of(opcode);
  if (base == "membar" || base == "fence" || has_modifier(opcode, "fence")) return fence;
  if (is_among(base, "bar barrier mbarrier") || has_any_modifier(opcode, "wait wait_all wait_group"))
    return barrier;
  if (is_among(base, "atom red sured") || has_any_modifier(opcode, "red reduce ld_reduce")) return atomic;
  if (has_any_modifier(opcode, "volatile relaxed acquire release mmio")) return ordered_access;
  if (base == "call") return call;
  if (is_among(base, "bra brx ret ld ldu") || has_modifier(opcode, "param")) return none;
  if (is_among(base, "st sust stmatrix")) return store;
  if (contract->convergent) return collective;
  // The carry flag is a result like any other.
  return contract->reads_carry || contract->writes_carry ? none : other;
}

}  // namespace warpsmith::ptx
