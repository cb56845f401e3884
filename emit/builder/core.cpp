// The two tiers that LLVM sees through: target-independent IR with PTX's meaning, and NVVM intrinsics.
#include <llvm/ADT/StringSwitch.h>

#include "base/fail.h"
#include "emit/builder/state.h"
#include "emit/codegen/calls.h"
#include "registry/intrinsic_floors.h"
#include "registry/text.h"

namespace warpsmith::builder {
namespace {

using registry::is_float;
using registry::is_pointer;
using registry::is_signed;
using Values = std::vector<llvm::Value*>;

// Target-independent IR.

llvm::CmpInst::Predicate predicate(std::string_view relation, Type type) {
  using C = llvm::CmpInst;
  llvm::StringSwitch<C::Predicate> named(relation);
  if (is_float(type)) {
    constexpr std::pair<const char*, C::Predicate> relations[] = {
        {"eq", C::FCMP_OEQ},  {"ne", C::FCMP_ONE},  {"lt", C::FCMP_OLT},  {"le", C::FCMP_OLE},
        {"gt", C::FCMP_OGT},  {"ge", C::FCMP_OGE},  {"equ", C::FCMP_UEQ}, {"neu", C::FCMP_UNE},
        {"ltu", C::FCMP_ULT}, {"leu", C::FCMP_ULE}, {"gtu", C::FCMP_UGT}, {"geu", C::FCMP_UGE},
        {"num", C::FCMP_ORD}};
    for (const auto& [text, known] : relations) {
      if (relation == text) return known;
    }
    return C::FCMP_UNO;
  }
  if (relation == "eq" || relation == "ne") return relation == "eq" ? C::ICMP_EQ : C::ICMP_NE;
  const C::Predicate order =
      named.Case("lt", C::ICMP_ULT).Case("le", C::ICMP_ULE).Case("gt", C::ICMP_UGT).Default(C::ICMP_UGE);
  return is_signed(type) ? llvm::ICmpInst::getSignedPredicate(order) : order;
}

/// PTX clamps the amount to the width, where LLVM's result would be poison.
llvm::Value* shift(llvm::IRBuilder<>& ir, bool left, Type type, llvm::Value* value, llvm::Value* amount) {
  const int bits = bit_width(type);
  llvm::Value* within = ir.CreateICmpULT(amount, ir.getInt32(bits));
  amount = ir.CreateZExtOrTrunc(amount, value->getType());
  if (!left && is_signed(type))
    return ir.CreateAShr(value, ir.CreateSelect(within, amount, ir.getIntN(bits, bits - 1)));
  return ir.CreateSelect(within, left ? ir.CreateShl(value, amount) : ir.CreateLShr(value, amount),
                         ir.getIntN(bits, 0));
}

llvm::Value* convert(FunctionState& state, llvm::Value* value, Type from, Type to) {
  llvm::Type* type = state.llvm_type(to);
  if (is_float(from)) return state.ir.CreateFPCast(value, type);
  if (!is_float(to)) return state.ir.CreateIntCast(value, type, is_signed(from));
  return is_signed(from) ? state.ir.CreateSIToFP(value, type) : state.ir.CreateUIToFP(value, type);
}

llvm::Value* compute(FunctionState& state, std::string_view opcode, std::string_view modifier, Type type,
                     Type result, const Values& in) {
  llvm::IRBuilder<>& ir = state.ir;
  if (opcode == "mov") return in[0];
  if (opcode == "cvt") return convert(state, in[0], type, result);
  if (opcode == "selp") return ir.CreateSelect(in[2], in[0], in[1]);
  if (opcode == "setp") return ir.CreateCmp(predicate(modifier, type), in[0], in[1]);
  if (opcode == "shl" || opcode == "shr") return shift(ir, opcode == "shl", type, in[0], in[1]);
  if (opcode == "not") return ir.CreateNot(in[0]);
  if (opcode == "neg") return is_float(type) ? ir.CreateFNeg(in[0]) : ir.CreateNeg(in[0]);
  if (opcode == "abs") {
    return is_float(type) ? ir.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, in[0])
                          : ir.CreateBinaryIntrinsic(llvm::Intrinsic::abs, in[0], ir.getFalse());
  }
  if (opcode == "and") return ir.CreateAnd(in[0], in[1]);
  if (opcode == "or") return ir.CreateOr(in[0], in[1]);
  if (opcode == "xor") return ir.CreateXor(in[0], in[1]);
  if (opcode == "add") return is_float(type) ? ir.CreateFAdd(in[0], in[1]) : ir.CreateAdd(in[0], in[1]);
  if (opcode == "sub") return is_float(type) ? ir.CreateFSub(in[0], in[1]) : ir.CreateSub(in[0], in[1]);
  if (opcode == "div" && is_float(type)) return ir.CreateFDiv(in[0], in[1]);
  if (opcode == "div") return is_signed(type) ? ir.CreateSDiv(in[0], in[1]) : ir.CreateUDiv(in[0], in[1]);
  if (opcode == "rem") return is_signed(type) ? ir.CreateSRem(in[0], in[1]) : ir.CreateURem(in[0], in[1]);
  if (opcode == "mad") return ir.CreateAdd(ir.CreateMul(in[0], in[1]), in[2]);
  if (opcode == "mul" && is_float(type)) return ir.CreateFMul(in[0], in[1]);
  if (opcode == "mul") {
    llvm::Value* first = convert(state, in[0], type, result);
    return ir.CreateMul(first, convert(state, in[1], type, result));
  }
  const llvm::Intrinsic::ID id =
      llvm::StringSwitch<llvm::Intrinsic::ID>(opcode)
          .Case("fma", llvm::Intrinsic::fma)
          .Case("sqrt", llvm::Intrinsic::sqrt)
          .Case("min", is_signed(type) ? llvm::Intrinsic::smin : llvm::Intrinsic::umin)
          .Case("max", is_signed(type) ? llvm::Intrinsic::smax : llvm::Intrinsic::umax)
          .Default(llvm::Intrinsic::not_intrinsic);
  if (id == llvm::Intrinsic::not_intrinsic) fail<InternalError>("'{}' has no core lowering", opcode);
  return ir.CreateIntrinsic(id, {in[0]->getType()}, in);
}

llvm::Value* pack(llvm::IRBuilder<>& ir, llvm::ArrayRef<llvm::Value*> elements) {
  if (elements.size() == 1) return elements[0];
  llvm::Value* vector =
      llvm::PoisonValue::get(llvm::FixedVectorType::get(elements[0]->getType(), elements.size()));
  for (std::size_t i = 0; i < elements.size(); ++i) vector = ir.CreateInsertElement(vector, elements[i], i);
  return vector;
}

Values unpack(llvm::IRBuilder<>& ir, llvm::Value* vector, std::size_t count) {
  if (count == 1) return {vector};
  Values elements(count);
  for (std::size_t i = 0; i < count; ++i) elements[i] = ir.CreateExtractElement(vector, i);
  return elements;
}

// Intrinsics.

/// A vector of 32-bit elements is passed element by element; a narrower one is packed in one register.
int registers_of(const TypeToken& token) { return token.bits == 32 ? token.lanes : 1; }

/// The type of each of those registers.
Type register_type(const TypeToken& token) {
  using Kind = TypeToken::Kind;
  const int bits = token.bits * token.lanes / registers_of(token);
  if (token.kind == Kind::integer) return bits == 1 ? Type::pred : registry::integer_type('b', bits);
  if (token.kind == Kind::bfloat) return bits == 16 ? Type::bf16 : Type::bf16x2;
  if (token.kind == Kind::floating) {
    return token.bits == 64 ? Type::f64 : token.bits == 32 ? Type::f32 : bits == 16 ? Type::f16 : Type::f16x2;
  }
  // An address in tensor memory (6) is a plain word.
  constexpr Type by_space[] = {Type::ptr,       Type::ptr_global, Type::ptr, Type::ptr_shared,
                               Type::ptr_const, Type::ptr_local,  Type::b32, Type::ptr_shared_cluster};
  return by_space[token.address_space];
}

/// The concrete token for a value of `type` in an overload slot.
TypeToken bind_slot(const Intrinsic& record, const TypeToken& slot, Type type, const std::string& place) {
  using Kind = TypeToken::Kind;
  if (slot.kind == Kind::any_pointer) {
    if (!is_pointer(type)) fail("{} must be a pointer, not a {}", place, name(type));
    // Any pointer can become a generic one, where its own space has no overload.
    const std::uint8_t space = type == Type::ptr_global ? 1 : type == Type::ptr_shared ? 3 : 0;
    const auto has_space = [&](std::string_view suffix) {
      return suffix.ends_with(fmt::format("p{}", space));
    };
    const bool own = llvm::any_of(registry::selectable_overloads(record), has_space);
    return {.kind = Kind::pointer, .address_space = own ? space : std::uint8_t{0}};
  }
  if (slot.kind == Kind::any_integer ? !registry::is_integer(type) : !is_float(type)) {
    fail("{} must be {}, not a {}", place, slot.kind == Kind::any_integer ? "an integer" : "floating point",
         name(type));
  }
  const std::uint8_t lanes = type == Type::f16x2 || type == Type::bf16x2 ? 2 : 1;
  const Kind kind = !is_float(type)                ? Kind::integer
                    : name(type).starts_with("bf") ? Kind::bfloat
                                                   : Kind::floating;
  return {.kind = kind, .bits = static_cast<std::uint8_t>(bit_width(type) / lanes), .lanes = lanes};
}

/// The record's results and then its parameters, with every overload slot bound.
std::vector<TypeToken> bind_signature(const Intrinsic& record, const std::vector<Operand>& flat,
                                      std::optional<Type> result) {
  std::vector<TypeToken> tokens(record.results.begin(), record.results.end());
  tokens.insert(tokens.end(), record.parameters.begin(), record.parameters.end());
  for (const TypeToken slot : std::vector(tokens)) {
    if (slot.concrete() || slot.kind == TypeToken::Kind::match) continue;
    const auto in_slot = [&](const TypeToken& token) { return !token.concrete() && token.slot == slot.slot; };
    std::optional<Type> type = !record.results.empty() && in_slot(record.results[0]) ? result : std::nullopt;
    std::string place = fmt::format("the result of {}", record.name);
    // No overloaded intrinsic has a vector parameter, so positions are those of `flat`.
    for (std::size_t i = 0; i < record.parameters.size() && !type; ++i) {
      if (!in_slot(record.parameters[i]) || Access::number(flat[i])) continue;
      type = Access::value(flat[i]).type();
      place = fmt::format("argument {} of {}", i + 1, record.name);
    }
    if (!type)
      fail("nothing gives a type to overload slot {} of {}; pass a Value, or use nvvm_returning", slot.slot,
           record.name);
    std::ranges::replace_if(tokens, in_slot, bind_slot(record, slot, *type, place));
  }
  return tokens;
}

}  // namespace

bool is_defined_in_llvm(std::string_view spelling, const Values& inputs) {
  if (!spelling.starts_with("div.") && !spelling.starts_with("rem.")) return true;
  const auto* divisor = llvm::dyn_cast<llvm::ConstantInt>(inputs[1]);
  return !inputs[1]->getType()->isIntegerTy() || (divisor && !divisor->isZero() && !divisor->isMinusOne());
}

Values emit_core(FunctionState& state, std::string_view spelling, const registry::Binding& binding,
                 const Values& inputs) {
  llvm::IRBuilder<>& ir = state.ir;
  const std::vector<std::string_view> words = registry::split(spelling, '.');
  if (words[0] == "fence") {
    const char* scope = words[2] == "cta"       ? "block"
                        : words[2] == "cluster" ? "cluster"
                        : words[2] == "gpu"     ? "device"
                                                : "";
    ir.CreateFence(words[1] == "sc" ? llvm::AtomicOrdering::SequentiallyConsistent
                                    : llvm::AtomicOrdering::AcquireRelease,
                   ir.getContext().getOrInsertSyncScopeID(scope));
    return {};
  }
  // A vector's natural alignment is its whole size, which is what PTX demands.
  if (words[0] == "st") {
    ir.CreateStore(pack(ir, llvm::ArrayRef(inputs).drop_front()), inputs[0]);
    return {};
  }
  const std::size_t count = binding.outputs.size();
  const Type result = binding.outputs[0].type;
  if (words[0] == "ld") {
    llvm::Type* element = state.llvm_type(result);
    return unpack(ir,
                  ir.CreateLoad(count == 1 ? element : llvm::FixedVectorType::get(element, count), inputs[0]),
                  count);
  }
  return {compute(state, words[0], words[1], binding.inputs[0].type, result, inputs)};
}

Results emit_intrinsic(FunctionState& state, const Intrinsic& record, const std::vector<Operand>& arguments,
                       std::optional<Type> result) {
  emit::require_selectable(record);
  std::vector<Operand> flat;
  for (const Operand& argument : arguments) Access::flatten(argument, flat);
  std::size_t wanted = 0;
  for (const TypeToken& token : record.parameters) wanted += registers_of(token);
  if (flat.size() != wanted) fail("{} takes {} arguments, not {}", record.name, wanted, flat.size());

  const Function function = Access::make_function(state.shared_from_this());
  const std::vector<TypeToken> tokens = bind_signature(record, flat, result);
  llvm::LLVMContext& context = state.ir.getContext();
  Values values;
  auto next = flat.begin();
  for (const TypeToken& token : std::span(tokens).subspan(record.results.size())) {
    const std::string place = fmt::format("argument {} of {}", values.size() + 1, record.name);
    if (llvm::is_contained(record.immediates, static_cast<int>(values.size()) + 1) &&
        !Access::number(*next)) {
      fail("{} must be a plain number", place);
    }
    Values elements(registers_of(token));
    for (llvm::Value*& element : elements)
      element = state.unwrap(value_as(function, *next++, register_type(token), place));
    values.push_back(state.reinterpret(pack(state.ir, elements), emit::type_of(context, token)));
  }

  llvm::Value* call =
      emit::call_intrinsic(state.ir, state.module->target, record, values,
                           record.results.empty() ? nullptr : emit::type_of(context, tokens[0]));
  Results results;
  for (unsigned i = 0; i < record.results.size(); ++i) {
    llvm::Value* field = record.results.size() == 1 ? call : state.ir.CreateExtractValue(call, i);
    const Type type = register_type(tokens[i]);
    for (llvm::Value* element : unpack(state.ir, field, registers_of(tokens[i]))) {
      results.push_back(state.wrap(state.reinterpret(element, state.llvm_type(type)), type));
    }
  }
  return results;
}

Results Function::nvvm(IntrinsicName name, const std::vector<Operand>& arguments) const {
  const Intrinsic& record = intrinsic(name.text());
  // LLVM takes these for constants, but a thread may move to another warp or multiprocessor.
  for (const std::string_view moving : {"smid", "warpid"}) {
    if (arguments.empty() && record.name == fmt::format("llvm.nvvm.read.ptx.sreg.{}", moving)) {
      return {special(fmt::format("%{}", moving)).as(Type::b32)};
    }
  }
  return emit_intrinsic(FunctionState::of(*this), record, arguments);
}

Value Function::nvvm_returning(Type result, IntrinsicName name, const std::vector<Operand>& arguments) const {
  const Value value = emit_intrinsic(FunctionState::of(*this), intrinsic(name.text()), arguments, result);
  return value_as(*this, value, result, fmt::format("the result of {}", name.text()));
}

}  // namespace warpsmith::builder
