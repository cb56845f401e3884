#include "emit/codegen/table_reads.h"

#include <llvm/IR/MDBuilder.h>

#include "emit/codegen/operations.h"

namespace warpsmith::emit {

Parts TableReads::gather(const Node& node, Operands get) {
  llvm::Value* address = machine_.load_parameter(ir_.getInt64Ty(), nodes_[node.operands[0]].immediate * 8);
  llvm::Value* last = get(node.operands[1])[0];
  const Parts indices = clamped(get(node.operands[2]), last);
  Parts values = node.type == Type::f32 ? from_pairs(node, get, address, last) : Parts();
  if (values.empty()) {
    llvm::Type* element = Operations(machine_).scalar_type(node.type);
    for (llvm::Value* index : indices) values.push_back(machine_.gather(element, address, index));
  }
  if (node.immediate != 0 && !machine_.is_gpu) fetch_missing(address, indices, values);
  return values;
}

Parts TableReads::clamped(Parts indices, llvm::Value* last) {
  llvm::Type *word = last->getType(), *type = machine_.is_gpu ? ir_.getInt32Ty() : word;
  for (llvm::Value*& index : indices) {
    index = ir_.CreateZExt(ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, ir_.CreateTrunc(index, type),
                                                     ir_.CreateTrunc(last, type)),
                           word);
  }
  return indices;
}

/// Scattered loads cost by their number and not by their width, so one load brings both floats.
Parts TableReads::from_pairs(const Node& node, Operands get, llvm::Value* address, llvm::Value* last) {
  const auto is_by_one = [&](NodeId each, Op op) {
    return nodes_[each].op == op &&
           nodes_[nodes_[each].operands[1]] == Node{.op = Op::constant, .type = Type::word, .immediate = 1};
  };
  const NodeId index = node.operands[2];
  const bool second = is_by_one(index, Op::add);
  const NodeId even = second ? nodes_[index].operands[0] : index;
  if (!is_by_one(even, Op::shift_left)) return {};
  Parts& pairs = pairs_[{node.operands[0], even}];
  if (pairs.empty()) {
    for (llvm::Value* at : clamped(get(nodes_[even].operands[0]), ir_.CreateLShr(last, 1)))
      pairs.push_back(machine_.gather(ir_.getInt64Ty(), address, at));
  }
  Parts values;
  for (llvm::Value* pair : pairs) {
    llvm::Value* bits = ir_.CreateTrunc(ir_.CreateLShr(pair, 32 * second), machine_.widen(ir_.getInt32Ty()));
    values.push_back(ir_.CreateBitCast(bits, machine_.widen(ir_.getFloatTy())));
  }
  return values;
}

void TableReads::fetch_missing(llvm::Value* address, const Parts& indices, Parts& values) {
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
    wanted_ = machine_.local(llvm::ArrayType::get(index_type, most_parts_));
    fetched_ = machine_.local(llvm::ArrayType::get(value_type, most_parts_));
  }
  for (std::size_t part = 0; part < values.size(); ++part) {
    ir_.CreateStore(indices[part], ir_.CreateConstGEP1_32(index_type, wanted_, part));
  }
  llvm::Value* first = ir_.CreateIntToPtr(address, pointer);
  ir_.CreateCall(
         llvm::FunctionType::get(ir_.getVoidTy(), {pointer, pointer, pointer, ir_.getInt32Ty()}, false),
         ir_.CreateLoad(pointer, ir_.CreateGEP(pointer, first, ir_.getInt64(~std::uint64_t{0}))),
         {first, wanted_, fetched_, ir_.getInt32(values.size() * machine_.lanes)})
      ->setDoesNotThrow();
  Parts fetched;
  for (std::size_t part = 0; part < values.size(); ++part) {
    fetched.push_back(ir_.CreateLoad(value_type, ir_.CreateConstGEP1_32(value_type, fetched_, part)));
  }
  ir_.CreateBr(after);
  enter(after);
  values = phis(values, from);
  feed(values, fetched, inside);
}

}  // namespace warpsmith::emit
