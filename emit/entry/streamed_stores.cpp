#include "emit/entry/streamed_stores.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace warpsmith::emit {
namespace {

/// The instructions that run exactly once after `begin`, up to the last of the block of `end`.
std::vector<llvm::Instruction*> hot_instructions(llvm::Instruction* begin, llvm::Instruction* end) {
  const llvm::DominatorTree tree(*end->getFunction());
  const llvm::LoopInfo loops(tree);
  std::vector<llvm::Instruction*> found;
  for (auto* node = tree.getNode(end->getParent());; node = node->getIDom()) {
    if (loops.getLoopFor(node->getBlock())) continue;
    for (llvm::Instruction& instruction : llvm::reverse(*node->getBlock())) {
      if (&instruction == begin) return {found.rbegin(), found.rend()};
      if (!llvm::isa<llvm::PHINode>(instruction)) found.push_back(&instruction);
    }
  }
}

}  // namespace

StreamedStores::StreamedStores(HostMachine& machine, const std::vector<llvm::Value*>& addresses,
                               llvm::Value* first, llvm::Value* end)
    : ir_(machine.ir),
      vector_(machine.widen(ir_.getDoubleTy())),
      first_(first),
      end_(end),
      batch_(ir_.getInt64(std::int64_t{machine.parts} * machine.lanes)) {
  for (llvm::Value* address : addresses) {
    for (int part = 0; part < machine.parts; ++part) held_.push_back({address, machine.local(vector_), part});
  }
}

void StreamedStores::run_batch(llvm::Value* index, llvm::function_ref<std::vector<Parts>()> compute) {
  // The first batch has none before it. It writes whatever the stack holds to its own place, which the
  // second overwrites.
  auto* earlier = llvm::cast<llvm::Instruction>(
      ir_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, first_, ir_.CreateSub(index, batch_)));
  const std::vector<Parts> results = compute();

  // The analysis needs the last block to have an end.
  llvm::Instruction* end = ir_.CreateUnreachable();
  const std::vector<llvm::Instruction*> places = hot_instructions(earlier, end);
  for (const auto [i, held] : llvm::enumerate(held_)) {
    ir_.SetInsertPoint(places[i * places.size() / held_.size()]);
    write(held, earlier);
  }
  ir_.SetInsertPoint(end->getParent());
  end->eraseFromParent();

  auto held = held_.begin();
  for (const Parts& column : results) {
    for (llvm::Value* part : column) ir_.CreateStore(part, (held++)->on_stack);
  }
}

void StreamedStores::finish() {
  for (const Held& held : held_) write(held, ir_.CreateSub(end_, batch_));
  // Only a fence puts these stores before the one that tells another thread that the work is done.
  ir_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
}

void StreamedStores::write(const Held& held, llvm::Value* index) {
  // A volatile load stays where it is put, and holds no register until then.
  llvm::Value* values = ir_.CreateLoad(vector_, held.on_stack, /*isVolatile=*/true);
  llvm::Value* batch = ir_.CreateGEP(ir_.getDoubleTy(), held.column, index);
  ir_.CreateStore(values, ir_.CreateConstGEP1_32(vector_, batch, held.part))
      ->setMetadata(llvm::LLVMContext::MD_nontemporal,
                    llvm::MDNode::get(ir_.getContext(), llvm::ConstantAsMetadata::get(ir_.getInt32(1))));
}

}  // namespace warpsmith::emit
