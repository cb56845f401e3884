// The stores of a CPU loop whose outputs are many, and too large for the cache. They go straight to memory,
// which spares reading the lines that they replace. Issued together they would fill the processor's queue of
// writes, and arithmetic would wait. So a batch's results rest on the stack, and leave one by one in the
// course of the next batch.
#pragma once

#include "emit/codegen/host_machine.h"

namespace warpsmith::emit {

class StreamedStores {
 public:
  /// The addresses are of arrays of doubles that start at a cache line. The loop runs from `first` to `end`.
  StreamedStores(HostMachine& machine, const std::vector<llvm::Value*>& addresses, llvm::Value* first,
                 llvm::Value* end);

  /// Emits the arithmetic of the batch at `index` by `compute`, whose inputs must have been loaded.
  void run_batch(llvm::Value* index, llvm::function_ref<std::vector<Parts>()> compute);
  /// Called after the loop.
  void finish();

 private:
  /// One part of one column.
  struct Held {
    llvm::Value *column, *on_stack;
    int part;
  };

  void write(const Held& held, llvm::Value* index);

  llvm::IRBuilder<>& ir_;
  llvm::Type* vector_;
  llvm::Value *first_, *end_, *batch_;
  std::vector<Held> held_;
};

}  // namespace warpsmith::emit
