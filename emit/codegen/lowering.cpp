// Regions and loops. Every lane computes, and a select keeps or drops what it got; a branch only skips work
// that no lane needs. That is why no point's bits depend on its neighbours.
#include "emit/codegen/lowering.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

#include <map>

#include "emit/codegen/blocks.h"
#include "emit/codegen/on_integers.h"
#include "emit/codegen/operations.h"
#include "emit/codegen/subroutines.h"
#include "emit/codegen/table_reads.h"

namespace warpsmith::emit {
namespace {

/// The parts of a value in memory, where they can be indexed.
class Shelf {
 public:
  Shelf(Machine& machine, const Parts& parts)
      : ir_(machine.ir),
        type_(parts[0]->getType()),
        start_(machine.local(llvm::ArrayType::get(type_, parts.size()))) {
    for (std::size_t part = 0; part < parts.size(); ++part) put(ir_.getInt32(part), parts[part]);
  }

  void put(llvm::Value* part, llvm::Value* value) const {
    ir_.CreateStore(value, ir_.CreateGEP(type_, start_, part));
  }
  llvm::Value* take(llvm::Value* part) const {
    return ir_.CreateLoad(type_, ir_.CreateGEP(type_, start_, part));
  }

 private:
  llvm::IRBuilder<>& ir_;
  llvm::Type* type_;
  llvm::Value* start_;
};

class Lowering : Blocks {
 public:
  Lowering(const Graph& graph, Machine& machine, const std::vector<Parts>& inputs)
      : Blocks(machine),
        nodes_(graph.nodes),
        operations_(machine),
        tables_(graph, machine, inputs.at(0).size()),
        inputs_(inputs),
        parts_(static_cast<int>(inputs.at(0).size())),
        values_(nodes_.size()),
        users_(dependents(graph)) {
    for (const Node& node : nodes_) {
      if (node.op == Op::subroutine) ++calls_[Function(node.immediate)];
    }
  }

  void run(NodeId first, NodeId last) {
    tables_.forget();
    for (NodeId id = first; id < last; ++id) {
      const Node& node = nodes_[id];
      if (node.op == Op::region || node.op == Op::loop) {
        const NodeId end = users_[id].back();
        if (node.op == Op::loop) {
          loop(id, end);
        } else if (parts_ > 1 && Frequency(node.immediate) == Frequency::rare) {
          part_by_part(id, end);
        } else if (parts_ == 2 && suits_two_rounds(id, end)) {
          in_two_rounds(id, end);
        } else {
          region(id, end);
        }
        id = end;
      } else if (!node.is_leaf() && !node.is_dependent()) {
        compute(id);
      }
    }
    tables_.forget();
  }

  /// A leaf is made afresh at each use, so that it holds no register in between.
  Parts get(NodeId id) { return nodes_[id].is_leaf() ? Parts(parts_, leaf(nodes_[id])) : values_[id]; }

 private:
  llvm::Value* leaf(const Node& node) {
    if (node.is_unspecified())
      return ir_.CreateFreeze(llvm::PoisonValue::get(machine_.widen(ir_.getDoubleTy())));
    return operations_.leaf(node);
  }

  /// Whether a word is plainly from 0 to 2^31.
  bool is_short(NodeId id) const {
    const Node& node = nodes_[id];
    if (node.op == Op::constant) return node.immediate >> 31 == 0;
    if (node.op == Op::bit_and) return is_short(node.operands[0]) || is_short(node.operands[1]);
    const bool chooses = node.op == Op::select || (node.op == Op::result && node.operands[2] != no_node);
    return chooses && is_short(node.operands[1]) && is_short(node.operands[2]);
  }

  bool compares_short_words(const Node& node) const {
    return (node.op == Op::less || node.op == Op::equal) && nodes_[node.operands[0]].type == Type::word &&
           is_short(node.operands[0]) && is_short(node.operands[1]);
  }

  void compute(NodeId id) {
    const Node& node = nodes_[id];
    if (node.op == Op::input) {
      values_[id] = inputs_[node.immediate];
      return;
    }
    if (node.op == Op::gather) {
      values_[id] = tables_.gather(node, [&](NodeId operand) { return get(operand); });
      return;
    }
    llvm::SmallVector<Parts, 3> operands;
    for (const NodeId operand : node.operands) {
      if (operand != no_node) operands.push_back(get(operand));
    }
    if (machine_.is_gpu && compares_short_words(node)) {
      for (Parts& operand : operands) {
        for (llvm::Value*& word : operand) word = ir_.CreateTrunc(word, ir_.getInt32Ty());
      }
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

  /// Inside code that runs only when some lane's mask is set.
  Parts blend(const Parts& mask, Parts yes, const Parts& no) {
    if (parts_ * machine_.lanes == 1) return yes;
    for (int part = 0; part < parts_; ++part) yes[part] = operations_.select(mask[part], yes[part], no[part]);
    return yes;
  }

  /// Emits `body`, which changes the results of the region with this end, behind a branch.
  void skip_unless(llvm::Value* needed, NodeId end, bool unlikely, llvm::function_ref<void()> body) {
    std::vector<Parts> before;
    for (const NodeId result : users_[end]) before.push_back(values_[result]);
    llvm::BasicBlock *from = ir_.GetInsertBlock(), *inside = block("region"), *after = block("after");
    ir_.CreateCondBr(needed, inside, after,
                     unlikely ? llvm::MDBuilder(ir_.getContext()).createBranchWeights(1, 15) : nullptr);
    enter(inside);
    body();
    llvm::BasicBlock* last = ir_.GetInsertBlock();
    ir_.CreateBr(after);
    enter(after);
    for (const auto [result, earlier] : llvm::zip(users_[end], before)) {
      const Parts merged = phis(earlier, from);
      feed(merged, values_[result], last);
      values_[result] = merged;
    }
  }

  /// Emits `body`, which sets the region's results from their earlier values, behind a test of its condition.
  void skip_unless_needed(NodeId id, NodeId end, llvm::function_ref<void()> body) {
    for (const NodeId result : users_[end]) values_[result] = get(nodes_[result].operands[2]);
    const auto frequency = Frequency(nodes_[id].immediate);
    skip_unless(any(get(nodes_[id].operands[0])), end, frequency == Frequency::rare, [&] {
      if (frequency != Frequency::usual) machine_.mark_cold();
      // Rare code had better be short than fast.
      const bool weak_fp64 =
          std::exchange(machine_.weak_fp64, machine_.weak_fp64 && frequency != Frequency::rare);
      body();
      machine_.weak_fp64 = weak_fp64;
    });
  }

  void region(NodeId id, NodeId end) {
    skip_unless_needed(id, end, [&] {
      run(id + 1, end);
      const Parts condition = get(nodes_[id].operands[0]);
      for (const NodeId result : users_[end]) {
        const Parts inside = get(nodes_[result].operands[1]);
        const bool keeps_others = !nodes_[nodes_[result].operands[2]].is_unspecified();
        values_[result] = keeps_others ? blend(condition, inside, values_[result]) : inside;
      }
    });
  }

  /// The values from outside that a region reads.
  std::map<NodeId, Parts> captures(NodeId id, NodeId end) {
    std::map<NodeId, Parts> captured;
    const auto note = [&](NodeId operand) {
      if (operand != no_node && operand < id && !nodes_[operand].is_leaf())
        captured[operand] = values_[operand];
    };
    for (NodeId inner = id + 1; inner < end; ++inner) std::ranges::for_each(nodes_[inner].operands, note);
    for (const NodeId result : users_[end]) note(nodes_[result].operands[1]);
    return captured;
  }

  /// Runs a region for one part alone. Every lane takes the first of its parts that is waiting, so a few
  /// scattered points need only one round. Returns the parts that are left waiting.
  Parts one_round(NodeId id, NodeId end, const Parts& waiting) {
    const std::map<NodeId, Parts> outside = captures(id, end);
    for (const auto& [node, parts] : outside) {
      llvm::Value* value = parts.back();
      for (int part = parts_ - 2; part >= 0; --part)
        value = operations_.select(waiting[part], parts[part], value);
      values_[node] = {value};
    }
    std::fill(values_.begin() + id, values_.begin() + end, Parts());
    const int all_parts = std::exchange(parts_, 1);
    run(id + 1, end);
    parts_ = all_parts;

    Parts taken, left;
    llvm::Value* busy = llvm::Constant::getNullValue(waiting[0]->getType());
    for (llvm::Value* part : waiting) {
      taken.push_back(ir_.CreateAnd(part, ir_.CreateNot(busy)));
      left.push_back(ir_.CreateAnd(part, busy));
      busy = ir_.CreateOr(busy, part);
    }
    for (const NodeId result : users_[end])
      values_[result] = blend(taken, Parts(parts_, get(nodes_[result].operands[1])[0]), values_[result]);
    for (const auto& [node, parts] : outside) values_[node] = parts;
    return left;
  }

  /// A rare region is emitted once, in a loop over the parts that need it. The other parts wait in memory,
  /// because this long code would otherwise set the number of registers of a whole GPU kernel.
  void part_by_part(NodeId id, NodeId end) {
    skip_unless_needed(id, end, [&] {
      std::map<NodeId, Parts> outside = captures(id, end);
      const Parts& condition = outside[nodes_[id].operands[0]] = get(nodes_[id].operands[0]);
      std::map<NodeId, Shelf> shelves;
      for (const auto& [node, parts] : outside) shelves.try_emplace(node, machine_, parts);
      for (const NodeId result : users_[end]) shelves.try_emplace(result, machine_, values_[result]);
      llvm::Value* needy = ir_.getInt32(0);
      for (int part = 0; part < parts_; ++part)
        needy = ir_.CreateOr(needy,
                             ir_.CreateShl(ir_.CreateZExt(any({condition[part]}), needy->getType()), part));

      llvm::BasicBlock *from = ir_.GetInsertBlock(), *head = block("part"), *exit = block("parts_done");
      ir_.CreateBr(head);
      enter(head);
      const Parts waiting = phis({needy}, from);
      llvm::Value* part = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, waiting[0], ir_.getTrue());
      for (const auto& [node, parts] : outside) values_[node] = {shelves.at(node).take(part)};
      const int all_parts = std::exchange(parts_, 1);
      run(id + 1, end);
      for (const NodeId result : users_[end]) {
        const Shelf& shelf = shelves.at(result);
        shelf.put(part,
                  blend(get(nodes_[id].operands[0]), get(nodes_[result].operands[1]), {shelf.take(part)})[0]);
      }
      parts_ = all_parts;
      llvm::Value* left = ir_.CreateAnd(waiting[0], ir_.CreateSub(waiting[0], ir_.getInt32(1)));
      feed(waiting, {left}, ir_.GetInsertBlock());
      branch_back(ir_.CreateIsNotNull(left), head, exit);

      enter(exit);
      for (const auto& [node, parts] : outside) values_[node] = parts;
      for (const NodeId result : users_[end]) {
        for (int each = 0; each < parts_; ++each)
          values_[result][each] = shelves.at(result).take(ir_.getInt32(each));
      }
    });
  }

  /// A warp has so many points that a few of them often need a fallback, and one round is then half the work.
  /// A loop would have ptxas hoist all its parameters, so there are two copies, unless that doubles much rare
  /// code.
  bool suits_two_rounds(NodeId id, NodeId end) const {
    constexpr NodeId shortest = 20, most_doubled = 40;
    if (!machine_.is_gpu || Frequency(nodes_[id].immediate) != Frequency::fallback) return false;
    NodeId doubled = 0;
    for (NodeId inner = id; inner < end; ++inner) {
      if (nodes_[inner].op == Op::region && Frequency(nodes_[inner].immediate) == Frequency::rare)
        doubled += users_[inner].back() - inner;
    }
    return end - id >= shortest && doubled <= most_doubled;
  }

  void in_two_rounds(NodeId id, NodeId end) {
    skip_unless_needed(id, end, [&] {
      const Parts left = one_round(id, end, get(nodes_[id].operands[0]));
      skip_unless(left[1], end, false, [&] { one_round(id, end, left); });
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
  Operations operations_;
  TableReads tables_;
  const std::vector<Parts>& inputs_;
  int parts_;
  std::vector<Parts> values_;
  const std::vector<std::vector<NodeId>> users_;
  /// How many places call each subroutine.
  std::map<Function, int> calls_;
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
