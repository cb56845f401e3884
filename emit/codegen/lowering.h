// From a graph to LLVM IR, for both back ends. A thread works on several parts at once to hide latency: on a
// GPU each part is one point, on a CPU one vector of points.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "emit/trace/graph.h"

namespace warpsmith::emit {

using Parts = llvm::SmallVector<llvm::Value*, 4>;
/// A special function's value; for sincos, the cosine as well.
using Results = std::pair<llvm::Value*, llvm::Value*>;

/// What the back ends do differently.
class Machine {
 public:
  Machine(llvm::IRBuilder<>& builder, int lanes) : ir(builder), lanes(lanes) {}
  virtual ~Machine() = default;

  /// A scalar read from the parameter block.
  virtual llvm::Value* load_parameter(llvm::Type* type, std::uint64_t offset) = 0;
  /// The elements at one part's indices of the table at a scalar address.
  virtual llvm::Value* gather(llvm::Type* element, llvm::Value* address, llvm::Value* index) = 0;
  /// One part's value of a native function.
  virtual Results call(Function function, llvm::ArrayRef<llvm::Value*> arguments) = 0;
  /// The `or` of two parts' masks.
  virtual llvm::Value* either(llvm::Value* a, llvm::Value* b) { return ir.CreateOr(a, b); }
  /// Called at the start of each region that is off the hot path.
  virtual void mark_cold() {}

  /// The type of one part.
  llvm::Type* widen(llvm::Type* scalar) const {
    return lanes == 1 ? scalar : llvm::FixedVectorType::get(scalar, lanes);
  }
  llvm::Value* broadcast(llvm::Value* scalar) const {
    return lanes == 1 ? scalar : ir.CreateVectorSplat(lanes, scalar);
  }
  /// Stack space, reserved once for the whole function.
  llvm::Value* local(llvm::Type* type) const;

  llvm::IRBuilder<>& ir;
  const int lanes;
  /// A GPU is given the whole of a paged table, and takes two instructions for most work on a word.
  bool is_gpu = false;
  /// Whether fp64 is so slow that integers should do what they can: see on_integers.h.
  bool weak_fp64 = false;
};

/// Emits the graph at the builder's position. `inputs` has the parts of each column; so has the result.
std::vector<Parts> lower(const Graph& graph, Machine& machine, const std::vector<Parts>& inputs);

}  // namespace warpsmith::emit
