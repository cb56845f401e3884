// What can be told about a pointer from the array that it was computed from.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

#include "emit/builder/state.h"

namespace warpsmith::builder {
namespace {

llvm::Value* pointer_of(const Value& pointer) { return Access::owner(pointer)->unwrap(pointer); }

const Parameter* block_of(const Value& pointer, const llvm::Value* array) {
  const auto* argument = llvm::dyn_cast<llvm::Argument>(array);
  const Parameter* parameter = argument ? &Access::owner(pointer)->parameters[argument->getArgNo()] : nullptr;
  return parameter && parameter->bytes != 0 ? parameter : nullptr;
}

}  // namespace

bool is_thread_private(const Value& pointer) {
  const llvm::Value* array = llvm::getUnderlyingObject(pointer_of(pointer), 0);
  const Parameter* block = block_of(pointer, array);
  return pointer.type() == Type::ptr_local || llvm::isa<llvm::AllocaInst>(array) ||
         (block && !block->is_grid_constant);
}

std::optional<std::size_t> alignment_of(const Value& pointer) {
  // No instruction needs more, and an index in larger steps cannot mend the lower bits.
  constexpr unsigned most_bits = 7;
  const llvm::DataLayout& layout = Access::owner(pointer)->function.getDataLayout();
  llvm::Value* array = pointer_of(pointer)->stripPointerCasts();
  std::uint64_t offset = 0;
  while (auto* step = llvm::dyn_cast<llvm::GEPOperator>(array)) {
    const std::uint64_t size = layout.getTypeAllocSize(step->getSourceElementType());
    const llvm::KnownBits index = llvm::computeKnownBits(step->getOperand(1), layout);
    if ((index.Zero | index.One).countr_one() + std::countr_zero(size) < most_bits) return {};
    offset += index.One.getZExtValue() * size;
    array = step->getPointerOperand()->stripPointerCasts();
  }
  if (!llvm::isa<llvm::GlobalVariable>(array) && !block_of(pointer, array)) return {};
  return llvm::MinAlign(array->getPointerAlignment(layout).value(), offset | 1 << most_bits);
}

}  // namespace warpsmith::builder
