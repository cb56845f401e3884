// The CPU's vector unit, on which each part is one vector of points, and the way from an entry to an object
// file. A body is already free of repeated and dead work, so it goes straight to instruction selection.
#pragma once

#include "emit/codegen/host_isa.h"
#include "emit/codegen/lowering.h"

namespace warpsmith::emit {

class HostMachine : public Machine {
 public:
  /// Begins a function of the parameter block and so many 64-bit integers.
  HostMachine(llvm::IRBuilder<>& builder, llvm::Module& module, const InstructionSet& set,
              int argument_count);

  llvm::Value* argument(int index) const { return function_->getArg(1 + index); }
  /// Runs `body(index)` for every batch of parts·lanes points from `first` to `end`, which must be greater.
  void for_each_batch(llvm::Value* first, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body);

  llvm::Value* load_parameter(llvm::Type* type, std::uint64_t offset) override;
  llvm::Value* gather(llvm::Type* element, llvm::Value* address, llvm::Value* index) override;
  Results call(Function function, llvm::ArrayRef<llvm::Value*> arguments) override;

  const int parts;

 private:
  llvm::BasicBlock* new_block() const { return llvm::BasicBlock::Create(ir.getContext(), "", function_); }

  llvm::Module& module_;
  llvm::Function* function_ = nullptr;
  std::array<llvm::Value*, 2> buffers_ = {};
};

/// A relocatable object of the function that `build` writes, for HostFunction to load.
std::string compile_for_host(const InstructionSet& set, int argument_count,
                             llvm::function_ref<void(HostMachine&)> build);

}  // namespace warpsmith::emit
