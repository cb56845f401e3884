#include "registry/decision.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/fail.h"
#include "registry/text.h"

namespace warpsmith {
namespace registry {
namespace {

using Tier = Lowering::Tier;

void refuse(Decision& decision, Tier tier, std::string reason) {
  decision.tier = tier;
  decision.reason = std::move(reason);
}

/// Why the spelling can never be an asm statement of its own; empty if it can.
std::string hidden_state(std::string_view spelling, bool in_carry_chain) {
  const std::string_view opcode = opcode_of(spelling);
  if (opcode == "bra" || opcode == "brx" || opcode == "call" || opcode == "ret") {
    return "the optimizer must see control flow; use the builder's branch, call and ret";
  }
  if (has_modifier(spelling, "param::func") || (opcode == "st" && has_modifier(spelling, "param"))) {
    return "the optimizer must see control flow and what it passes; use the builder's call and ret";
  }
  const std::optional<FormContract> contract = form_contract(spelling);
  if (!in_carry_chain && (has_modifier(spelling, "cc") || (contract && contract->reads_carry))) {
    return "the carry flag does not survive from one asm statement to the next; use carry_chain, add_limbs, "
           "subtract_limbs or multiply_limbs";
  }
  return {};
}

/// Adds what the operands ask for to the form's own floor and contract.
void account_for_operands(Decision& decision) {
  const Binding& binding = decision.binding;
  decision.floor = binding.floor;
  static const Floor wide_registers = Floor::parse("sm_70:8.3");
  static const Floor clusters = Floor::parse("sm_90");
  for (const auto* ports : {&binding.outputs, &binding.inputs}) {
    for (const Port& port : *ports) {
      if (port.type == PtxType::b128) decision.floor = decision.floor & wide_registers;
      if (port.given == PtxType::ptr_shared_cluster) decision.floor = decision.floor & clusters;
    }
  }
  if (const auto special = special_register(binding.special)) {
    decision.floor = decision.floor & special->floor;
    decision.contract->effects = std::max(decision.contract->effects, special->effects);
  }
}

bool intrinsic_applies(const WrapperRecord& wrapper, const Binding& binding,
                       const std::optional<Target>& target) {
  const Intrinsic& record = intrinsic(wrapper.intrinsic);
  if (target && !intrinsic_floor(record).accepts(*target)) return false;
  const std::vector<std::string_view> words = split(wrapper.arguments, ' ');
  std::size_t sources = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with('$')) continue;
    const std::size_t index = std::stoul(std::string(words[i].substr(1)));
    if (index >= binding.inputs.size()) return false;
    sources = std::max(sources, index + 1);
    // Where PTX takes an address anywhere in the cluster, LLVM may take only the block's own shared memory.
    const Port& port = binding.inputs[index];
    if (port.space == PtxType::ptr_shared_cluster && port.type != PtxType::ptr_shared &&
        i < record.parameters.size() && record.parameters[i].address_space == 3) {
      return false;
    }
  }
  return sources == binding.inputs.size();
}

void choose_wrapper(Decision& decision, const Request& request) {
  const Binding& binding = decision.binding;
  const std::string key = binding.special.empty() ? std::string(request.spelling)
                                                  : fmt::format("{} {}", request.spelling, binding.special);
  for (const WrapperRecord* wrapper : wrappers().find(key)) {
    decision.wrapper = wrapper;
    const bool one_to_one = binding.outputs.size() <= 1 && binding.inputs.size() == 1;
    if (binding.plain && wrapper->tier == WrapperRecord::Tier::core_ir &&
        (opcode_of(key) != "mov" || one_to_one)) {
      decision.tier = Tier::core;
      decision.reason = fmt::format("the {} wrapper emits target-independent LLVM IR", wrapper->family);
      return;
    }
    if (binding.plain && wrapper->tier == WrapperRecord::Tier::intrinsic &&
        intrinsic_applies(*wrapper, binding, request.target)) {
      decision.tier = Tier::intrinsic;
      decision.reason = fmt::format("the {} wrapper calls an intrinsic", wrapper->family);
      return;
    }
    decision.tier = Tier::inline_asm;
    decision.reason = fmt::format("the {} wrapper emits inline asm{}", wrapper->family,
                                  wrapper->tier == WrapperRecord::Tier::inline_asm
                                      ? ""
                                      : ", as LLVM has nothing for these operands on this target");
  }
}

}  // namespace

Argument parse_operand(const std::string& word, int leaf) {
  if (const std::optional<PtxType> type = parse_type(word)) return {.type = *type, .leaf = leaf};
  if (word.starts_with('%')) return {.kind = Argument::Kind::special, .text = word};

  Argument argument{.kind = Argument::Kind::number};
  Number& number = argument.number;
  const char* const end = word.data() + word.size();
  const auto whole = [&](std::from_chars_result result) {
    return result.ec == std::errc() && result.ptr == end;
  };
  std::int64_t integer = 0;
  double real = 0;
  if (whole(std::from_chars(word.data(), end, integer))) {
    number = {Number::Kind::integer, static_cast<std::uint64_t>(integer), integer < 0};
  } else if (word.starts_with("0x") && whole(std::from_chars(word.data() + 2, end, number.bits, 16))) {
    number.kind = Number::Kind::integer;
  } else if (whole(std::from_chars(word.data(), end, real))) {
    number = {Number::Kind::binary64, std::bit_cast<std::uint64_t>(real)};
  } else {
    fail("'{}' is neither a type (f32, u64, pred, ptr.shared, …), a number nor a special register", word);
  }
  return argument;
}

Decision decide(const Request& request) {
  const std::string_view spelling = request.spelling;
  Decision decision;
  decision.contract = form_contract(spelling);
  if (!decision.contract) {
    refuse(decision, Tier::unregistered, why_no_spelling(spelling));
    return decision;
  }
  const std::vector<Signature> candidates = signatures(spelling);
  if (std::string reason = hidden_state(spelling, request.in_carry_chain);
      !reason.empty() && request.style != Style::written) {
    refuse(decision, Tier::forbidden, std::move(reason));
  } else if (candidates.empty()) {
    refuse(decision, Tier::unregistered, why_no_spelling(spelling));
    return decision;
  } else if (decision.binding = registry::bind(spelling, candidates, request.arguments, request.style);
             !decision.binding.error.empty()) {
    refuse(decision, Tier::forbidden, decision.binding.error);
  } else {
    decision.tier = Tier::chain_asm;
    decision.reason = "no wrapper, so inline asm is rendered from the form under its contract";
    account_for_operands(decision);
    if (request.style == Style::expression) choose_wrapper(decision, request);
    if (decision.floor.empty())
      refuse(decision, Tier::unregistered, "no target takes these modifiers with these operands");
    return decision;
  }
  decision.floor = form_floor(spelling);
  return decision;
}

Decision decide_raw(std::string_view spelling, std::span<const Argument> destinations,
                    std::span<const Argument> sources) {
  const auto ordinary = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.' || c == ':';
  };
  Decision decision;
  decision.contract = FormContract{.effects = Effects::clobbers, .convergent = true};
  if (opcode_of(spelling).empty() || !std::ranges::all_of(spelling, ordinary) ||
      opcode_of(spelling).find(':') != std::string_view::npos) {
    refuse(decision, Tier::forbidden, "a spelling is one opcode with its modifiers, and no operands");
  } else if (std::string reason = hidden_state(spelling, false); !reason.empty()) {
    refuse(decision, Tier::forbidden, std::move(reason));
  } else if (decision.binding = bind_raw(spelling, destinations, sources); !decision.binding.error.empty()) {
    refuse(decision, Tier::forbidden, decision.binding.error);
  } else {
    decision.tier = Tier::chain_asm;
    decision.binding.floor = is_opcode(opcode_of(spelling)) ? form_floor(spelling) : Floor::everywhere();
    account_for_operands(decision);
  }
  return decision;
}

std::string constraints(const Binding& binding, Effects effects) {
  std::string text;
  for (const Port& port : binding.outputs) text += fmt::format("={},", constraint_of(port.type));
  for (const Port& port : binding.inputs) {
    if (port.in_text) continue;
    text += port.tied < 0 ? fmt::format("{},", constraint_of(port.type)) : fmt::format("{},", port.tied);
  }
  if (effects == Effects::clobbers) return text + "~{memory}";
  if (!text.empty()) text.pop_back();
  return text;
}

std::string below_floor(std::string_view form, const Target& target, const Floor& floor) {
  return fmt::format("'{}' is not available on {}: it needs {}", form, target.name(), floor.describe());
}

std::vector<std::string> usual_operands(const Signature& signature) {
  std::vector<std::string> words;
  for (const Slot& slot : signature.slots) {
    if (slot.role == Slot::Role::destination || slot.optional || slot.kind == Slot::Kind::rest) continue;
    const bool constant = slot.kind == Slot::Kind::constant;
    words.insert(words.end(), slot.count,
                 constant ? std::to_string(slot.domain.usual()) : std::string(name(slot.type)));
    if (slot.layered) words[words.size() - slot.count] = "u32";
  }
  return words;
}

}  // namespace registry

std::string_view name(Lowering::Tier tier) {
  constexpr std::string_view names[] = {"intrinsic", "core", "asm", "chain_asm", "unregistered", "forbidden"};
  return names[static_cast<int>(tier)];
}

Lowering lowering(std::string_view spelling, const std::vector<std::string>& operands,
                  const std::optional<Target>& target) {
  Lowering result{.operands = operands};
  if (const auto known = registry::signatures(spelling); operands.empty() && !known.empty()) {
    result.operands = registry::usual_operands(known[0]);
  }
  std::vector<registry::Argument> arguments;
  arguments.reserve(result.operands.size());
  for (const std::string& word : result.operands) {
    arguments.push_back(registry::parse_operand(word, static_cast<int>(arguments.size())));
  }

  const registry::Decision decision =
      registry::decide({.spelling = spelling, .arguments = arguments, .target = target});
  result.tier = decision.tier;
  result.contract = decision.contract;
  result.floor = decision.floor;
  result.reason = decision.reason;
  if (decision.refused()) return result;

  for (const registry::Port& port : decision.binding.outputs) result.results.push_back(port.type);
  if (decision.tier == Lowering::Tier::intrinsic) {
    result.intrinsics.push_back(decision.wrapper->intrinsic);
  } else if (decision.tier != Lowering::Tier::core) {
    result.asm_text = decision.binding.text;
    result.constraints = registry::constraints(decision.binding, decision.contract->effects);
  }
  result.available = !target || decision.floor.accepts(*target);
  if (!result.available) result.reason = registry::below_floor(spelling, *target, decision.floor);
  return result;
}

}  // namespace warpsmith
