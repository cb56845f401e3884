// The IR of reading a table at each point's own index.
#pragma once

#include <map>

#include "emit/codegen/blocks.h"

namespace warpsmith::emit {

class TableReads : Blocks {
 public:
  using Operands = llvm::function_ref<Parts(NodeId)>;

  TableReads(const Graph& graph, Machine& machine, std::size_t most_parts)
      : Blocks(machine), nodes_(graph.nodes), most_parts_(most_parts) {}

  Parts gather(const Node& node, Operands get);
  /// Call it where a region or a loop begins or ends, since earlier loads may be out of reach from there.
  void forget() { pairs_.clear(); }

 private:
  Parts clamped(Parts indices, llvm::Value* last);
  /// Empty unless the node is one of the floats of Table::pair.
  Parts from_pairs(const Node& node, Operands get, llvm::Value* address, llvm::Value* last);
  /// Replaces what was gathered from a paged table, if any of it has not been read yet. See paged_floats.h.
  void fetch_missing(llvm::Value* address, const Parts& indices, Parts& values);

  const std::vector<Node>& nodes_;
  const std::size_t most_parts_;
  /// By table and index.
  std::map<std::pair<NodeId, NodeId>, Parts> pairs_;
  /// Stack space for the indices and the elements of a fetch.
  llvm::Value *wanted_ = nullptr, *fetched_ = nullptr;
};

}  // namespace warpsmith::emit
