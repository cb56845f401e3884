// Regions and loops. Every lane computes, and a select keeps or drops what it got; a branch only skips work
// that no lane needs. That is why no point's bits depend on its neighbours.
#include "emit/codegen/lowering.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <map>

#include "emit/codegen/on_integers.h"
#include "emit/codegen/operations.h"
#include "emit/codegen/subroutines.h"

namespace warpsmith::emit {
namespace {

class Lowering {
 public:
  Lowering(const Graph& graph, Machine& machine, const std::vector<Parts>& inputs)
      : nodes_(graph.nodes),
        machine_(machine),
        ir_(machine.ir),
        operations_(machine),
        inputs_(inputs),
        parts_(static_cast<int>(inputs.at(0).size())),
        values_(nodes_.size()),
        users_(dependents(graph)) {
    for (const Node& node : nodes_) {
      if (node.op == Op::subroutine) ++calls_[Function(node.immediate)];
    }
  }

  void run(NodeId first, NodeId last) {
    pairs_.clear();
    for (NodeId id = first; id < last; ++id) {
      const Node& node = nodes_[id];
      if (node.op == Op::region || node.op == Op::loop) {
        const NodeId end = users_[id].back();
        if (node.op == Op::loop) {
          loop(id, end);
        } else if (Frequency(node.immediate) == Frequency::rare && parts_ > 1) {
          part_by_part(id, end);
        } else {
          region(id, end);
        }
        id = end;
      } else if (!node.is_leaf() && !node.is_dependent()) {
        compute(id);
      }
    }
    pairs_.clear();
  }

  /// A leaf is made afresh at each use, so that it holds no register in between.
  Parts get(NodeId id) {
    return nodes_[id].is_leaf() ? Parts(parts_, operations_.leaf(nodes_[id])) : values_[id];
  }

 private:
  void compute(NodeId id) {
    const Node& node = nodes_[id];
    if (node.op == Op::input) {
      values_[id] = inputs_[node.immediate];
      return;
    }
    if (node.op == Op::gather) return gather(id);
    llvm::SmallVector<Parts, 3> operands;
    for (const NodeId operand : node.operands) {
      if (operand != no_node) operands.push_back(get(operand));
    }
    if (is_float_arithmetic(node) && machine_.lanes > 1 && parts_ % 2 == 0) return in_pairs(id, operands);
    for (int part = 0; part < parts_; ++part) {
      llvm::SmallVector<llvm::Value*, 3> arguments;
      for (const Parts& operand : operands) arguments.push_back(operand[part]);
      if (node.op == Op::call || node.op == Op::subroutine) {
        const auto [value, cosine] = call(node, arguments);
        values_[id].push_back(value);
        for (const NodeId user : users_[id]) values_[user].push_back(cosine);
      } else {
        const Type from = nodes_[node.operands[0]].type;
        llvm::Value* value = machine_.weak_fp64 ? on_integers(machine_, node, from, arguments) : nullptr;
        values_[id].push_back(value ? value : operations_.apply(node, from, arguments));
      }
    }
  }

  static bool is_float_arithmetic(const Node& node) {
    return node.type == Type::f32 && node.op >= Op::add && node.op <= Op::rint;
  }

  /// A part of floats fills half a vector register, so two parts share each instruction. Between such
  /// instructions LLVM cancels the splitting against the joining.
  void in_pairs(NodeId id, llvm::ArrayRef<Parts> operands) {
    for (int part = 0; part < parts_; part += 2) {
      llvm::SmallVector<llvm::Value*, 3> arguments;
      for (const Parts& operand : operands) {
        arguments.push_back(llvm::concatenateVectors(ir_, {operand[part], operand[part + 1]}));
      }
      llvm::Value* both = operations_.apply(nodes_[id], Type::f32, arguments);
      for (const int first : {0, machine_.lanes}) {
        values_[id].push_back(
            ir_.CreateShuffleVector(both, llvm::createSequentialMask(first, machine_.lanes, 0)));
      }
    }
  }

  /// A subroutine with a single caller is no shorter for being one.
  Results call(const Node& node, llvm::ArrayRef<llvm::Value*> arguments) {
    const auto function = Function(node.immediate);
    if (node.op == Op::call) return machine_.call(function, arguments);
    return (calls_[function] == 1 ? inline_subroutine : call_subroutine)(machine_, function, arguments);
  }

  void gather(NodeId id) {
    const Node& node = nodes_[id];
    llvm::Value* address = machine_.load_parameter(ir_.getInt64Ty(), nodes_[node.operands[0]].immediate * 8);
    llvm::Value* last = operations_.leaf(nodes_[node.operands[1]]);
    Parts indices = get(node.operands[2]);
    for (llvm::Value*& index : indices) index = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, index, last);
    if (node.type != Type::f32 || !gather_from_pairs(id, address, indices)) {
      for (llvm::Value* index : indices) {
        values_[id].push_back(machine_.gather(operations_.scalar_type(node.type), address, index));
      }
    }
    // A GPU is given the whole of a paged table.
    const bool on_gpu = ir_.GetInsertBlock()->getModule()->getTargetTriple().isNVPTX();
    if (node.immediate != 0 && !on_gpu) fetch_missing(address, indices, values_[id]);
  }

  bool is_plainly_even(NodeId id) const {
    const Node& node = nodes_[id];
    if (node.op == Op::add) return is_plainly_even(node.operands[0]) && is_plainly_even(node.operands[1]);
    if (node.op == Op::constant) return node.immediate % 2 == 0;
    return node.op == Op::shift_left && nodes_[node.operands[1]].op == Op::constant &&
           nodes_[node.operands[1]].immediate % 64 > 0;
  }

  /// Scattered loads cost by their number and not by their width. So the float at an even index is loaded
  /// with its neighbour, which then serves a gather at that index plus one.
  bool gather_from_pairs(NodeId id, llvm::Value* address, const Parts& indices) {
    const NodeId table = nodes_[id].operands[0], index = nodes_[id].operands[2];
    const auto take = [&](const Parts& pairs, int shift) {
      for (llvm::Value* pair : pairs) {
        llvm::Value* bits = ir_.CreateTrunc(ir_.CreateLShr(pair, shift), machine_.widen(ir_.getInt32Ty()));
        values_[id].push_back(ir_.CreateBitCast(bits, machine_.widen(ir_.getFloatTy())));
      }
      return true;
    };
    if (is_plainly_even(index)) {
      Parts& pairs = pairs_[{table, index}] = {};
      for (llvm::Value* at : indices)
        pairs.push_back(machine_.gather(ir_.getInt64Ty(), address, ir_.CreateLShr(at, 1)));
      return take(pairs, 0);
    }
    if (nodes_[index].op != Op::add) return false;
    for (const int side : {0, 1}) {
      const Node& addend = nodes_[nodes_[index].operands[1 - side]];
      const auto found = pairs_.find({table, nodes_[index].operands[side]});
      if (found != pairs_.end() && addend.op == Op::constant && addend.immediate == 1)
        return take(found->second, 32);
    }
    return false;
  }

  /// Replaces what was gathered from a paged table, if any of it has not been read yet. See paged_floats.h.
  void fetch_missing(llvm::Value* address, const Parts& indices, Parts& values) {
    Parts missing;
    for (llvm::Value* value : values) {
      missing.push_back(ir_.CreateIsNull(ir_.CreateBitCast(value, machine_.widen(ir_.getInt32Ty()))));
    }
    llvm::BasicBlock *from = ir_.GetInsertBlock(), *inside = block("fetch"), *after = block("fetched");
    ir_.CreateCondBr(any(missing), inside, after,
                     llvm::MDBuilder(ir_.getContext()).createUnlikelyBranchWeights());
    enter(inside);
    llvm::Type *index_type = indices[0]->getType(), *value_type = values[0]->getType(),
               *pointer = ir_.getPtrTy();
    if (!fetched_) {
      wanted_ = machine_.local(llvm::ArrayType::get(index_type, inputs_[0].size()));
      fetched_ = machine_.local(llvm::ArrayType::get(value_type, inputs_[0].size()));
    }
    for (int part = 0; part < parts_; ++part) {
      ir_.CreateStore(indices[part], ir_.CreateConstGEP1_32(index_type, wanted_, part));
    }
    llvm::Value* first = ir_.CreateIntToPtr(address, pointer);
    ir_.CreateCall(
           llvm::FunctionType::get(ir_.getVoidTy(), {pointer, pointer, pointer, ir_.getInt32Ty()}, false),
           ir_.CreateLoad(pointer, ir_.CreateGEP(pointer, first, ir_.getInt64(~std::uint64_t{0}))),
           {first, wanted_, fetched_, ir_.getInt32(parts_ * machine_.lanes)})
        ->setDoesNotThrow();
    Parts fetched;
    for (int part = 0; part < parts_; ++part) {
      fetched.push_back(ir_.CreateLoad(value_type, ir_.CreateConstGEP1_32(value_type, fetched_, part)));
    }
    ir_.CreateBr(after);
    enter(after);
    values = phis(values, from);
    feed(values, fetched, inside);
  }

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
    for (llvm::Value* part : llvm::drop_begin(mask)) merged = ir_.CreateOr(merged, part);
    return machine_.lanes == 1 ? merged : ir_.CreateOrReduce(merged);
  }

  /// Inside code that runs only when some lane's mask is set.
  Parts blend(const Parts& mask, Parts yes, const Parts& no) {
    if (parts_ * machine_.lanes == 1) return yes;
    for (int part = 0; part < parts_; ++part) yes[part] = operations_.select(mask[part], yes[part], no[part]);
    return yes;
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

  /// Emits `body`, which sets the region's results from their earlier values, behind a test of its condition.
  void skip_unless_needed(NodeId id, NodeId end, llvm::function_ref<void()> body) {
    std::vector<Parts> before;
    for (const NodeId result : users_[end])
      before.push_back(values_[result] = get(nodes_[result].operands[2]));
    llvm::Value* needed = any(get(nodes_[id].operands[0]));
    llvm::BasicBlock *from = ir_.GetInsertBlock(), *inside = block("region"), *after = block("after");
    llvm::BranchInst* branch = ir_.CreateCondBr(needed, inside, after);
    const auto frequency = Frequency(nodes_[id].immediate);
    if (frequency == Frequency::rare) {
      branch->setMetadata(llvm::LLVMContext::MD_prof,
                          llvm::MDBuilder(ir_.getContext()).createBranchWeights(1, 15));
    }
    enter(inside);
    if (frequency != Frequency::usual) machine_.mark_cold();
    // Rare code had better be short than fast.
    const bool weak_fp64 =
        std::exchange(machine_.weak_fp64, machine_.weak_fp64 && frequency != Frequency::rare);
    body();
    machine_.weak_fp64 = weak_fp64;
    llvm::BasicBlock* last = ir_.GetInsertBlock();
    ir_.CreateBr(after);
    enter(after);
    for (const auto [result, earlier] : llvm::zip(users_[end], before)) {
      const Parts merged = phis(earlier, from);
      feed(merged, values_[result], last);
      values_[result] = merged;
    }
  }

  void region(NodeId id, NodeId end) {
    skip_unless_needed(id, end, [&] {
      run(id + 1, end);
      const Parts condition = get(nodes_[id].operands[0]);
      for (const NodeId result : users_[end]) {
        values_[result] = blend(condition, get(nodes_[result].operands[1]), values_[result]);
      }
    });
  }

  /// The values from outside that a region reads.
  std::map<NodeId, Parts> captures(NodeId id, NodeId end) {
    std::map<NodeId, Parts> captured;
    const auto scan = [&](NodeId user) {
      for (const NodeId operand : nodes_[user].operands) {
        if (operand != no_node && operand < id && !nodes_[operand].is_leaf())
          captured[operand] = values_[operand];
      }
    };
    for (NodeId inner = id; inner < end; ++inner) scan(inner);
    for (const NodeId result : users_[end]) scan(result);
    return captured;
  }

  /// A region emitted once, in a loop over the parts. Each round works on the first part and shifts the
  /// others down, so that nothing is indexed and everything can stay in registers.
  void part_by_part(NodeId id, NodeId end) {
    const auto shifted = [](Parts parts, llvm::Value* newest) {
      parts.erase(parts.begin());
      parts.push_back(newest);
      return parts;
    };
    skip_unless_needed(id, end, [&] {
      const std::map<NodeId, Parts> outside = captures(id, end);
      llvm::BasicBlock *from = ir_.GetInsertBlock(), *head = block("part"), *exit = block("parts_done");
      ir_.CreateBr(head);
      enter(head);
      const Parts round = phis({ir_.getInt32(1)}, from);
      std::map<NodeId, Parts> waiting, finished;
      for (const auto& [node, parts] : outside) values_[node] = {(waiting[node] = phis(parts, from))[0]};
      for (const NodeId result : users_[end]) {
        finished[result] = phis(Parts(parts_, llvm::PoisonValue::get(values_[result][0]->getType())), from);
      }

      const int all_parts = std::exchange(parts_, 1);
      region(id, end);
      parts_ = all_parts;

      llvm::BasicBlock* last = ir_.GetInsertBlock();
      for (const auto& [node, parts] : waiting) {
        feed(parts, shifted(parts, parts.back()), last);
        values_[node] = outside.at(node);
      }
      for (const auto& [result, parts] : finished) {
        values_[result] = shifted(parts, values_[result][0]);
        feed(parts, values_[result], last);
      }
      feed(round, {ir_.CreateAdd(round[0], ir_.getInt32(1))}, last);
      branch_back(ir_.CreateICmpULT(round[0], ir_.getInt32(parts_)), head, exit);
      enter(exit);
    });
  }

  void loop(NodeId id, NodeId end) {
    const auto carried = llvm::ArrayRef(users_[id]).drop_back();
    for (const NodeId variable : carried) values_[variable] = get(nodes_[variable].operands[1]);
    llvm::BasicBlock *from = ir_.GetInsertBlock(), *head = block("loop"), *exit = block("loop_done");
    ir_.CreateBr(head);
    enter(head);
    const Parts round = phis({ir_.getInt32(1)}, from);
    const Parts active =
        phis(Parts(parts_, llvm::ConstantInt::getTrue(machine_.widen(ir_.getInt1Ty()))), from);
    for (const NodeId variable : carried) values_[variable] = phis(values_[variable], from);

    run(id + 1, end);

    std::map<NodeId, Parts> next;
    for (const NodeId variable : carried) {
      next[variable] = blend(active, get(nodes_[variable].operands[2]), values_[variable]);
    }
    Parts again = get(nodes_[end].operands[1]);
    for (int part = 0; part < parts_; ++part) again[part] = ir_.CreateAnd(again[part], active[part]);
    llvm::BasicBlock* last = ir_.GetInsertBlock();
    for (const NodeId variable : carried) feed(values_[variable], next[variable], last);
    feed(active, again, last);
    feed(round, {ir_.CreateAdd(round[0], ir_.getInt32(1))}, last);
    llvm::Value* below_limit = ir_.CreateICmpSLT(round[0], ir_.getInt32(nodes_[id].immediate));
    branch_back(ir_.CreateAnd(any(again), below_limit), head, exit);
    enter(exit);
    for (const NodeId user : users_[end]) {
      values_[user] = nodes_[user].op == Op::unfinished ? again : next[nodes_[user].operands[1]];
    }
  }

  const std::vector<Node>& nodes_;
  Machine& machine_;
  llvm::IRBuilder<>& ir_;
  Operations operations_;
  const std::vector<Parts>& inputs_;
  int parts_;
  std::vector<Parts> values_;
  const std::vector<std::vector<NodeId>> users_;
  /// How many places call each subroutine.
  std::map<Function, int> calls_;
  /// By table and index, the pairs of floats loaded since a region or loop last began or ended.
  std::map<std::pair<NodeId, NodeId>, Parts> pairs_;
  /// Stack space for the indices and the elements of a fetch.
  llvm::Value *wanted_ = nullptr, *fetched_ = nullptr;
};

}  // namespace

llvm::Value* Machine::local(llvm::Type* type) const {
  llvm::BasicBlock& entry = ir.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

std::vector<Parts> lower(const Graph& graph, Machine& machine, const std::vector<Parts>& inputs) {
  Lowering lowering(graph, machine, inputs);
  lowering.run(0, static_cast<NodeId>(graph.nodes.size()));
  std::vector<Parts> outputs;
  outputs.reserve(graph.outputs.size());
  for (const NodeId id : graph.outputs) outputs.push_back(lowering.get(id));
  return outputs;
}

}  // namespace warpsmith::emit
