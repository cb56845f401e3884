// The one decision of how a call lowers. The builder carries it out; warpsmith::lowering reports it.
#pragma once

#include "registry/binding.h"

namespace warpsmith::registry {

struct Decision {
  Lowering::Tier tier = Lowering::Tier::unregistered;
  std::string reason;
  std::optional<FormContract> contract;
  Floor floor;
  Binding binding;
  const WrapperRecord* wrapper = nullptr;

  bool refused() const { return tier == Lowering::Tier::unregistered || tier == Lowering::Tier::forbidden; }
};

struct Request {
  std::string_view spelling;
  std::span<const Argument> arguments;
  Style style = Style::expression;  ///< Only an expression uses a wrapper.
  std::optional<Target> target;
  bool in_carry_chain = false;
};

Decision decide(const Request& request);
Decision decide_raw(std::string_view spelling, std::span<const Argument> destinations,
                    std::span<const Argument> sources);

/// The constraint string of an asm statement.
std::string constraints(const Binding& binding, Effects effects);
/// "'redux.sync.add.s32' is not available on sm_75: it needs sm_80 or later (PTX 7.0)"
std::string below_floor(std::string_view form, const Target& target, const Floor& floor);

/// One operand in the notation of warpsmith::lowering.
Argument parse_operand(const std::string& word, int leaf);
/// The sources that a signature needs at least, in the notation of warpsmith::lowering.
std::vector<std::string> usual_operands(const Signature& signature);

}  // namespace warpsmith::registry
