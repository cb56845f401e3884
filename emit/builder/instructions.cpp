// Carries out the registry's decisions: as inline asm under a contract, or through a wrapper.
#include <llvm/IR/InlineAsm.h>

#include <map>
#include <set>

#include "base/fail.h"
#include "emit/builder/state.h"
#include "registry/text.h"

namespace warpsmith::builder {
namespace {

using registry::Argument;
using registry::Binding;
using registry::Decision;
using registry::Port;
using Tier = Lowering::Tier;

std::vector<Argument> describe(const std::vector<Operand>& operands, Leaves& leaves) {
  std::vector<Argument> arguments;
  arguments.reserve(operands.size());
  for (const Operand& operand : operands) arguments.push_back(Access::describe(operand, leaves));
  return arguments;
}

/// Throws unless the decision can be carried out here.
void accept(const FunctionState& state, const Decision& decision, std::string_view spelling,
            const Leaves& leaves) {
  if (decision.tier == Tier::unregistered) {
    fail("'{}' is not a registered form: {}; raw() takes an instruction unchecked", spelling,
         decision.reason);
  }
  if (decision.refused()) fail("'{}' is refused: {}", spelling, decision.reason);
  for (const Operand* leaf : leaves) {
    const Variable* variable = Access::variable(*leaf);
    state.check_owner(variable ? *Access::owner(*variable) : *Access::owner(Access::value(*leaf)));
  }
  const std::string& special = decision.binding.special;
  state.require(decision.floor, special.empty() ? spelling : special);
}

llvm::Value* read(FunctionState& state, const Port& port, const Leaves& leaves) {
  if (port.leaf < 0) return state.constant(port.type, port.constant);
  llvm::Value* value = state.unwrap(Access::value(*leaves[port.leaf]));
  if (port.space && registry::is_pointer(port.given)) return state.cast_space(value, port.given, port.type);
  return state.reinterpret(value, state.llvm_type(port.type));
}

/// For a wrapper, which has no text to hold an offset: an address becomes a pointer.
Value read_whole(FunctionState& state, const Port& port, const Leaves& leaves) {
  llvm::Value* value = read(state, port, leaves);
  Type type = port.type;
  if (port.space && !registry::is_pointer(type)) {
    type = *port.space;
    value = state.reinterpret(value, state.llvm_type(type));
  }
  const Value base = state.wrap(value, type);
  return port.offset == 0 ? base : base + port.offset;
}

/// The one place where inline asm is made, so its attributes always follow from a contract.
std::vector<llvm::Value*> call_asm(FunctionState& state, const std::string& text,
                                   const std::string& constraints, const FormContract& contract,
                                   const std::vector<Type>& outputs, std::vector<llvm::Value*> inputs) {
  llvm::IRBuilder<>& ir = state.ir;
  // There are no 8-bit registers.
  const auto widened = [&](llvm::Type* type) { return type->isIntegerTy(8) ? ir.getInt16Ty() : type; };
  std::vector<llvm::Type*> input_types;
  for (llvm::Value*& input : inputs) {
    input = state.reinterpret(input, widened(input->getType()));
    input_types.push_back(input->getType());
  }
  std::vector<llvm::Type*> output_types;
  output_types.reserve(outputs.size());
  for (const Type type : outputs) output_types.push_back(widened(state.llvm_type(type)));
  llvm::Type* result = outputs.empty()       ? ir.getVoidTy()
                       : outputs.size() == 1 ? output_types[0]
                                             : llvm::StructType::get(ir.getContext(), output_types);

  auto* type = llvm::FunctionType::get(result, input_types, false);
  llvm::CallInst* call = ir.CreateCall(
      type, llvm::InlineAsm::get(type, text, constraints, contract.effects != Effects::pure), inputs);
  call->setDoesNotThrow();
  if (contract.effects == Effects::pure) {
    call->setDoesNotAccessMemory();
    call->addFnAttr(llvm::Attribute::WillReturn);
  } else if (contract.effects == Effects::observable) {
    call->setOnlyAccessesInaccessibleMemory();
  }
  if (contract.convergent) {
    call->setConvergent();
    call->addFnAttr(llvm::Attribute::NoMerge);
  }

  std::vector<llvm::Value*> values;
  values.reserve(outputs.size());
  for (unsigned i = 0; i < outputs.size(); ++i) {
    values.push_back(state.reinterpret(outputs.size() == 1 ? call : ir.CreateExtractValue(call, i),
                                       state.llvm_type(outputs[i])));
  }
  return values;
}

std::vector<llvm::Value*> emit_asm(FunctionState& state, const Decision& decision, const Leaves& leaves) {
  const Binding& binding = decision.binding;
  std::vector<Type> outputs;
  outputs.reserve(binding.outputs.size());
  for (const Port& port : binding.outputs) outputs.push_back(port.type);
  std::vector<llvm::Value*> inputs;
  for (const Port& port : binding.inputs) {
    if (!port.in_text) inputs.push_back(read(state, port, leaves));
  }
  return call_asm(state, binding.text, registry::constraints(binding, decision.contract->effects),
                  *decision.contract, outputs, std::move(inputs));
}

std::vector<llvm::Value*> emit_wrapped_intrinsic(FunctionState& state, const Decision& decision,
                                                 const Leaves& leaves) {
  const Intrinsic& record = intrinsic(decision.wrapper->intrinsic);
  check_ceiling(record, decision.wrapper->spelling);
  std::vector<Operand> arguments;
  for (const std::string_view word : registry::split(decision.wrapper->arguments, ' ')) {
    if (!word.starts_with('$')) {
      arguments.emplace_back(std::stoi(std::string(word)));
      continue;
    }
    const Port& port = decision.binding.inputs.at(std::stoul(std::string(word.substr(1))));
    if (port.in_text && !registry::is_float(port.type)) {
      arguments.emplace_back(port.constant);
    } else {
      arguments.emplace_back(read_whole(state, port, leaves));
    }
  }
  std::vector<llvm::Value*> values;
  for (const Value& result : emit_intrinsic(state, record, arguments)) values.push_back(state.unwrap(result));
  return values;
}

void assign(FunctionState& state, const Variable& variable, llvm::Value* value) {
  state.ir.CreateStore(state.reinterpret(value, state.llvm_type(variable.type())), state.unwrap(variable));
}

void emit_statement(FunctionState& state, const Decision& decision, const Leaves& leaves) {
  const std::vector<llvm::Value*> values = emit_asm(state, decision, leaves);
  for (std::size_t i = 0; i < values.size(); ++i) {
    assign(state, *Access::variable(*leaves[decision.binding.outputs[i].leaf]), values[i]);
  }
}

/// Replaces each $N of an asm text by $numbers[N].
std::string renumber(std::string_view text, const std::vector<std::size_t>& numbers) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    result += text[at];
    if (text[at++] != '$') continue;
    const std::size_t end = text.find_first_not_of("0123456789", at);
    result += std::to_string(numbers.at(std::stoul(std::string(text.substr(at, end - at)))));
    at = end;
  }
  return result;
}

/// Several instructions as one asm statement. Each variable that they write is one output; whatever is read
/// before it has been written is an input.
class Chain {
 public:
  Chain(FunctionState& state, const std::vector<Instruction>& instructions) : state_(state) {
    contract_.effects = Effects::pure;
    for (const Instruction& instruction : instructions) admit(instruction);
  }

  void emit() {
    std::string text;
    for (const Step& step : steps_)
      text += (text.empty() ? "" : "\n\t") + renumber(step.decision.binding.text, connect(step));
    // Outputs are written before the last input is read, so none may share an input's register.
    std::string constraints;
    std::vector<Type> types;
    for (const Variable& variable : outputs_) {
      constraints += fmt::format("=&{},", registry::constraint_of(variable.type()));
      types.push_back(variable.type());
    }
    constraints += input_constraints_ + (contract_.effects == Effects::clobbers ? "~{memory}," : "");
    if (!constraints.empty()) constraints.pop_back();
    const std::vector<llvm::Value*> values = call_asm(state_, text, constraints, contract_, types, inputs_);
    for (std::size_t i = 0; i < values.size(); ++i) assign(state_, outputs_[i], values[i]);
  }

 private:
  struct Step {
    Decision decision;
    Leaves leaves;
  };

  void admit(const Instruction& instruction) {
    Step& step = steps_.emplace_back();
    const std::vector<Argument> arguments = describe(instruction.operands, step.leaves);
    step.decision = registry::decide(
        {instruction.spelling, arguments, registry::Style::statement, state_.module->target, true});
    accept(state_, step.decision, instruction.spelling, step.leaves);
    const FormContract& own = *step.decision.contract;
    if (own.reads_carry && !contract_.writes_carry) {
      fail("'{}' reads a carry that nothing before it in the chain has set", instruction.spelling);
    }
    contract_.writes_carry |= own.writes_carry;
    contract_.convergent |= own.convergent;
    contract_.effects = std::max(contract_.effects, own.effects);
    for (const Port& port : step.decision.binding.outputs) {
      const Variable& variable = *Access::variable(*step.leaves[port.leaf]);
      if (output_numbers_.emplace(Access::handle(variable), outputs_.size()).second)
        outputs_.push_back(variable);
    }
  }

  /// The statement's operand number for each $N of one step.
  std::vector<std::size_t> connect(const Step& step) {
    const auto handle_of = [&](const Port& port) {
      const Variable* variable = port.leaf < 0 ? nullptr : Access::variable(*step.leaves[port.leaf]);
      return variable ? Access::handle(*variable) : nullptr;
    };
    const Binding& binding = step.decision.binding;
    std::vector<std::size_t> numbers;
    numbers.reserve(binding.outputs.size() + binding.inputs.size());
    for (const Port& port : binding.outputs) numbers.push_back(output_numbers_.at(handle_of(port)));
    for (const Port& port : binding.inputs) {
      if (port.in_text) continue;
      const bool written = written_.contains(handle_of(port));
      if (port.tied >= 0 || (written && port.type != port.given &&
                             (port.space || bit_width(port.type) != bit_width(port.given)))) {
        fail("'{}' cannot be part of this carry chain", binding.text);
      }
      numbers.push_back(written ? output_numbers_.at(handle_of(port)) : outputs_.size() + inputs_.size());
      if (written) continue;
      inputs_.push_back(read(state_, port, step.leaves));
      input_constraints_ += fmt::format("{},", registry::constraint_of(port.type));
    }
    for (const Port& port : binding.outputs) written_.insert(handle_of(port));
    return numbers;
  }

  FunctionState& state_;
  FormContract contract_;
  std::vector<Step> steps_;
  std::vector<Variable> outputs_;
  std::map<const void*, std::size_t> output_numbers_;
  std::set<const void*> written_;
  std::vector<llvm::Value*> inputs_;
  std::string input_constraints_;
};

}  // namespace

Results Function::ptx(Spelling spelling, const std::vector<Operand>& sources) const {
  FunctionState& state = FunctionState::of(*this);
  Leaves leaves;
  const std::vector<Argument> arguments = describe(sources, leaves);
  const Decision decision =
      registry::decide({spelling.text(), arguments, registry::Style::expression, target()});
  accept(state, decision, spelling.text(), leaves);

  std::vector<llvm::Value*> values;
  if (decision.tier == Tier::core) {
    for (const Port& port : decision.binding.inputs)
      values.push_back(state.unwrap(read_whole(state, port, leaves)));
    values = is_defined_in_llvm(spelling.text(), values)
                 ? emit_core(state, spelling.text(), decision.binding, values)
                 : emit_asm(state, decision, leaves);
  } else {
    values = decision.tier == Tier::intrinsic ? emit_wrapped_intrinsic(state, decision, leaves)
                                              : emit_asm(state, decision, leaves);
  }
  Results results;
  for (const Port& port : decision.binding.outputs) {
    results.push_back(
        state.wrap(state.reinterpret(values.at(results.size()), state.llvm_type(port.type)), port.type));
  }
  return results;
}

void Function::instruction(Spelling spelling, const std::vector<Operand>& operands) const {
  FunctionState& state = FunctionState::of(*this);
  Leaves leaves;
  const std::vector<Argument> arguments = describe(operands, leaves);
  const Decision decision =
      registry::decide({spelling.text(), arguments, registry::Style::statement, target()});
  accept(state, decision, spelling.text(), leaves);
  emit_statement(state, decision, leaves);
}

void Function::raw(std::string_view spelling, const std::vector<Operand>& destinations,
                   const std::vector<Operand>& sources) const {
  FunctionState& state = FunctionState::of(*this);
  Leaves leaves;
  const std::vector<Argument> written = describe(destinations, leaves);
  const Decision decision = registry::decide_raw(spelling, written, describe(sources, leaves));
  accept(state, decision, spelling, leaves);
  emit_statement(state, decision, leaves);
}

void Function::carry_chain(const std::vector<Instruction>& instructions) const {
  Chain(FunctionState::of(*this), instructions).emit();
}

Results Function::pin(const std::vector<Value>& values) const {
  FunctionState& state = FunctionState::of(*this);
  Binding binding;
  std::vector<Type> types;
  std::vector<llvm::Value*> inputs;
  for (const Value& value : values) {
    inputs.push_back(state.unwrap(value));
    if (value.type() == Type::b128) state.require(form_floor("mov.b128"), "a b128 register");
    binding.inputs.push_back({.type = value.type(), .tied = static_cast<int>(types.size())});
    binding.outputs.push_back({.type = value.type()});
    types.push_back(value.type());
  }
  Results pinned;
  for (llvm::Value* value :
       call_asm(state, "", registry::constraints(binding, Effects::clobbers), {}, types, inputs)) {
    pinned.push_back(state.wrap(value, types[pinned.size()]));
  }
  return pinned;
}

}  // namespace warpsmith::builder
