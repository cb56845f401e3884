// Basic blocks, and the parts that flow between them.
#pragma once

#include "emit/codegen/lowering.h"

namespace warpsmith::emit {

class Blocks {
 protected:
  explicit Blocks(Machine& machine) : machine_(machine), ir_(machine.ir) {}

  llvm::BasicBlock* block(const char* name) {
    return llvm::BasicBlock::Create(ir_.getContext(), name, ir_.GetInsertBlock()->getParent());
  }

  /// Continues in the block, which keeps the blocks in the order of the program.
  void enter(llvm::BasicBlock* next) {
    next->moveAfter(ir_.GetInsertBlock());
    ir_.SetInsertPoint(next);
  }

  llvm::Value* any(const Parts& mask) {
    llvm::Value* merged = mask[0];
    for (llvm::Value* part : llvm::drop_begin(mask)) merged = machine_.either(merged, part);
    return machine_.lanes == 1 ? merged : ir_.CreateOrReduce(merged);
  }

  Parts phis(const Parts& first, llvm::BasicBlock* from) {
    Parts result;
    for (llvm::Value* value : first) result.push_back(ir_.CreatePHI(value->getType(), 2));
    feed(result, first, from);
    return result;
  }

  static void feed(const Parts& phis, const Parts& values, llvm::BasicBlock* from) {
    for (const auto [phi, value] : llvm::zip(phis, values))
      llvm::cast<llvm::PHINode>(phi)->addIncoming(value, from);
  }

  void branch_back(llvm::Value* again, llvm::BasicBlock* head, llvm::BasicBlock* exit) {
    llvm::LLVMContext& context = ir_.getContext();
    llvm::MDNode* rolled =
        llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable"));
    llvm::MDNode* properties = llvm::MDNode::getDistinct(context, {nullptr, rolled});
    properties->replaceOperandWith(0, properties);
    ir_.CreateCondBr(again, head, exit)->setMetadata(llvm::LLVMContext::MD_loop, properties);
  }

  Machine& machine_;
  llvm::IRBuilder<>& ir_;
};

}  // namespace warpsmith::emit
