#include "emit/codegen/calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

#include "base/fail.h"
#include "registry/decision.h"
#include "registry/intrinsic_floors.h"

namespace warpsmith::emit {
namespace {

constexpr const char* version_flag = "warpsmith.ptx";

std::string text_of(const llvm::Type& type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

/// The types of the overload slots, in order.
llvm::SmallVector<llvm::Type*, 2> bind_slots(llvm::LLVMContext& context, const Intrinsic& record,
                                             llvm::ArrayRef<llvm::Value*> args, llvm::Type* result) {
  if (args.size() != record.parameters.size()) {
    fail("{} takes {} arguments, not {}", record.name, record.parameters.size(), args.size());
  }
  llvm::SmallVector<llvm::Type*, 2> slots;
  for (std::size_t i = 0; i < args.size(); ++i) {
    const TypeToken& token = record.parameters[i];
    llvm::Type* wanted = nullptr;
    if (token.concrete()) {
      wanted = type_of(context, token);
    } else {
      slots.resize(std::max<std::size_t>(slots.size(), token.slot + 1));
      if (!slots[token.slot]) slots[token.slot] = args[i]->getType();
      wanted = slots[token.slot];
    }
    if (wanted != args[i]->getType()) {
      fail("argument {} of {} must be {}, not {}", i + 1, record.name, text_of(*wanted),
           text_of(*args[i]->getType()));
    }
  }
  if (!record.results.empty() && !record.results[0].concrete()) {
    slots.resize(std::max<std::size_t>(slots.size(), 1));
    if (!slots[0]) slots[0] = result;
    if (!slots[0]) fail("{} is overloaded on its result, whose type must be given", record.name);
  }
  return slots;
}

std::string mangle(const llvm::Type& type) {
  if (type.isPointerTy()) return fmt::format("p{}", type.getPointerAddressSpace());
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type)) {
    return fmt::format("v{}{}", vector->getNumElements(), mangle(*vector->getElementType()));
  }
  return fmt::format("{}{}",
                     type.isBFloatTy()    ? "bf"
                     : type.isIntegerTy() ? "i"
                                          : "f",
                     type.getScalarSizeInBits());
}

/// The floor of this overload with these immediates. Throws if no target has it.
Floor floor_of_call(const Intrinsic& record, llvm::ArrayRef<llvm::Type*> slots,
                    llvm::ArrayRef<llvm::Value*> args) {
  std::string suffix;
  for (const llvm::Type* type : slots) suffix += (suffix.empty() ? "" : ".") + mangle(*type);
  Floor floor = registry::overload_floor(record, suffix);
  if (floor.empty()) {
    std::string known;
    for (const std::string_view other : registry::selectable_overloads(record))
      known += fmt::format(" .{}", other);
    fail<Unsupported>("{} has no overload .{} on any target; it has{}", record.name, suffix, known);
  }

  for (const int position : record.immediates) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(args[position - 1]);
    if (!constant) fail("argument {} of {} must be a constant", position, record.name);
    const std::int64_t value = constant->getBitWidth() == 1 ? constant->isOne() : constant->getSExtValue();
    for (const Intrinsic::Range& range : record.ranges) {
      if (range.position == position && (value < range.lower || value >= range.upper)) {
        fail("argument {} of {} must be in [{}, {}), not {}", position, record.name, range.lower, range.upper,
             value);
      }
    }
    const Floor own = registry::immediate_floor(record, position, value);
    if (own.empty())
      fail("argument {} of {} cannot be {}: no instruction has that value", position, record.name, value);
    floor = floor & own;
  }
  return floor;
}

void clobber_memory(llvm::IRBuilderBase& builder) {
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), false);
  builder.CreateCall(type, llvm::InlineAsm::get(type, "", "~{memory}", /*hasSideEffects=*/true))
      ->setDoesNotThrow();
}

}  // namespace

void require_ptx_version(llvm::Module& module, int version) {
  const auto* stated = llvm::mdconst::extract_or_null<llvm::ConstantInt>(module.getModuleFlag(version_flag));
  if (!stated || stated->getSExtValue() < version)
    module.setModuleFlag(llvm::Module::Max, version_flag, version);
}

int required_ptx_version(const llvm::Module& module, const Target& target) {
  const auto* stated = llvm::mdconst::extract_or_null<llvm::ConstantInt>(module.getModuleFlag(version_flag));
  return std::max(target.ptx_version(), stated ? static_cast<int>(stated->getSExtValue()) : 0);
}

void require_floor(llvm::Module& module, const Target& target, const Floor& floor, std::string_view form) {
  const std::optional<int> version = floor.ptx_version(target);
  if (!version) throw Unsupported(registry::below_floor(form, target, floor));
  if (*version > target.ptx_version()) require_ptx_version(module, *version);
}

void require_selectable(const Intrinsic& record) {
  const std::string_view reason = why_unselectable(record);
  if (!reason.empty()) fail<Unsupported>("{} is not available on any target: {}", record.name, reason);
}

llvm::Type* type_of(llvm::LLVMContext& context, const TypeToken& token) {
  llvm::Type* element = nullptr;
  switch (token.kind) {
    case TypeToken::Kind::integer:
      element = llvm::IntegerType::get(context, token.bits);
      break;
    case TypeToken::Kind::floating:
      element = token.bits == 16   ? llvm::Type::getHalfTy(context)
                : token.bits == 32 ? llvm::Type::getFloatTy(context)
                                   : llvm::Type::getDoubleTy(context);
      break;
    case TypeToken::Kind::bfloat:
      element = llvm::Type::getBFloatTy(context);
      break;
    case TypeToken::Kind::pointer:
      return llvm::PointerType::get(context, token.address_space);
    default:
      return llvm::Type::getMetadataTy(context);
  }
  return token.lanes == 1 ? element : llvm::FixedVectorType::get(element, token.lanes);
}

llvm::Value* call_intrinsic(llvm::IRBuilderBase& builder, const Target& target, const Intrinsic& record,
                            llvm::ArrayRef<llvm::Value*> args, llvm::Type* result) {
  require_selectable(record);
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  const auto slots = bind_slots(builder.getContext(), record, args, result);
  require_floor(module, target, floor_of_call(record, slots, args), record.name);
  const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(record.name);
  if (id == llvm::Intrinsic::not_intrinsic) fail<InternalError>("the linked LLVM lacks {}", record.name);

  const Overlay* row = overlay(record);
  const bool fenced = row && row->clobbers;
  if (fenced) clobber_memory(builder);
  llvm::CallInst* call =
      builder.CreateCall(llvm::Intrinsic::getOrInsertDeclaration(&module, id, slots), args);
  if (fenced) clobber_memory(builder);
  if (convergent(record)) {
    call->setConvergent();
    call->addFnAttr(llvm::Attribute::NoMerge);
    call->getFunction()->setConvergent();
  }
  return call;
}

}  // namespace warpsmith::emit
