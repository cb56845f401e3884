// Arithmetic on unevaluated sums of two floats (Dekker 1971; Joldes, Muller and Popescu 2017), which has
// about 46 bits where a GPU's fp64 is slow. A value is an LLVM struct of the high and the low part.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "emit/trace/graph.h"

namespace warpsmith::emit {

class DoubleSingle {
 public:
  explicit DoubleSingle(llvm::IRBuilder<>& builder) : ir_(builder) {}

  llvm::Value* pack(llvm::Value* high, llvm::Value* low) const {
    llvm::Value* pair = llvm::PoisonValue::get(llvm::StructType::get(high->getType(), low->getType()));
    return ir_.CreateInsertValue(ir_.CreateInsertValue(pair, high, 0), low, 1);
  }

  llvm::Value* from_double(llvm::Value* x) const {
    llvm::Type* single = x->getType()->getWithNewType(ir_.getFloatTy());
    llvm::Value* high = ir_.CreateFPTrunc(x, single);
    llvm::Value* low = ir_.CreateFPTrunc(sub(x, ir_.CreateFPExt(high, x->getType())), single);
    return pack(unless_special(high, {high, low}));
  }

  llvm::Value* to_double(llvm::Value* x) const {
    const Pair a = unpack(x);
    llvm::Type* wide = a.high->getType()->getWithNewType(ir_.getDoubleTy());
    llvm::Value* high = ir_.CreateFPExt(a.high, wide);
    // The sum of -0 and +0 would lose the sign.
    return copysign(add(high, ir_.CreateFPExt(a.low, wide)), high);
  }

  /// An arithmetic operation, a comparison or a select.
  llvm::Value* apply(Op op, llvm::ArrayRef<llvm::Value*> operands) const {
    if (op == Op::select) return pack(choose(operands[0], unpack(operands[1]), unpack(operands[2])));
    const Pair a = unpack(operands[0]), b = unpack(operands[operands.size() > 1]);
    switch (op) {
      case Op::add:
        return pack(sum(a, b));
      case Op::subtract:
        return pack(sum(a, negated(b)));
      case Op::multiply:
        return pack(product(a, b));
      case Op::fma:
        return pack(sum(product(a, b), unpack(operands[2])));
      case Op::divide:
        return pack(quotient(a, b));
      case Op::sqrt:
        return pack(root(a));
      case Op::negate:
        return pack(negated(a));
      case Op::abs:
        return pack(with_sign(a, constant(a.high, 1)));
      case Op::copysign:
        return pack(with_sign(a, b.high));
      case Op::floor:
        return pack(rounded(a, llvm::Intrinsic::floor));
      case Op::rint:
        return pack(rounded(a, llvm::Intrinsic::roundeven));
      case Op::less:
        return ordered(a, b, ir_.CreateFCmpOLT(a.low, b.low));
      case Op::less_equal:
        return ordered(a, b, ir_.CreateFCmpOLE(a.low, b.low));
      default: {
        llvm::Value* equal =
            ir_.CreateAnd(ir_.CreateFCmpOEQ(a.high, b.high), ir_.CreateFCmpOEQ(a.low, b.low));
        return op == Op::equal ? equal : ir_.CreateNot(equal);
      }
    }
  }

 private:
  using V = llvm::Value*;
  struct Pair {
    V high, low;
  };

  V pack(Pair a) const { return pack(a.high, a.low); }
  Pair unpack(V x) const { return {field(x, 0), field(x, 1)}; }
  /// Looks through a pack, which leaves the optimizer nothing to clean up.
  V field(V x, unsigned index) const {
    while (auto* insert = llvm::dyn_cast<llvm::InsertValueInst>(x)) {
      if (insert->getIndices()[0] == index) return insert->getInsertedValueOperand();
      x = insert->getAggregateOperand();
    }
    return ir_.CreateExtractValue(x, index);
  }

  static V constant(V like, double value) { return llvm::ConstantFP::get(like->getType(), value); }
  V add(V a, V b) const { return ir_.CreateFAdd(a, b); }
  V sub(V a, V b) const { return ir_.CreateFSub(a, b); }
  V fma(V a, V b, V c) const { return ir_.CreateIntrinsic(llvm::Intrinsic::fma, {a->getType()}, {a, b, c}); }
  V copysign(V a, V b) const { return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::copysign, a, b); }
  Pair negated(Pair a) const { return {ir_.CreateFNeg(a.high), ir_.CreateFNeg(a.low)}; }
  Pair choose(V condition, Pair a, Pair b) const {
    return {ir_.CreateSelect(condition, a.high, b.high), ir_.CreateSelect(condition, a.low, b.low)};
  }

  /// An infinity or a division by zero makes the correction NaN; the plain float result is right then.
  Pair unless_special(V plain, Pair refined) const {
    V finite = ir_.CreateFCmpOLT(ir_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, refined.low),
                                 llvm::ConstantFP::getInfinity(plain->getType()));
    return choose(finite, refined, {plain, constant(plain, 0)});
  }

  /// Exact when |a| ≥ |b|.
  Pair ordered_sum(V a, V b) const {
    V high = add(a, b);
    return {high, sub(b, sub(high, a))};
  }

  Pair exact_sum(V a, V b) const {
    V high = add(a, b);
    V from_b = sub(high, a);
    V lost_a = sub(a, sub(high, from_b));
    return {high, add(lost_a, sub(b, from_b))};
  }

  Pair sum(Pair a, Pair b) const {
    const Pair high = exact_sum(a.high, b.high), low = exact_sum(a.low, b.low);
    const Pair partial = ordered_sum(high.high, add(high.low, low.high));
    return unless_special(high.high, ordered_sum(partial.high, add(partial.low, low.low)));
  }

  Pair product(Pair a, Pair b) const {
    V high = ir_.CreateFMul(a.high, b.high);
    V lost = fma(a.high, b.high, ir_.CreateFNeg(high));
    return unless_special(high, ordered_sum(high, fma(a.low, b.high, fma(a.high, b.low, lost))));
  }

  Pair quotient(Pair a, Pair b) const {
    V first = ir_.CreateFDiv(a.high, b.high);
    V minus = ir_.CreateFNeg(first);
    V remainder = fma(minus, b.low, add(fma(minus, b.high, a.high), a.low));
    return unless_special(first, ordered_sum(first, ir_.CreateFDiv(remainder, b.high)));
  }

  Pair root(Pair a) const {
    V first = ir_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, a.high);
    V remainder = add(fma(ir_.CreateFNeg(first), first, a.high), a.low);
    return unless_special(first, ordered_sum(first, ir_.CreateFDiv(remainder, add(first, first))));
  }

  Pair with_sign(Pair a, V sign) const {
    V high = copysign(a.high, sign);
    return {high, ir_.CreateSelect(ir_.CreateFCmpOEQ(high, a.high), a.low, ir_.CreateFNeg(a.low))};
  }

  Pair rounded(Pair a, llvm::Intrinsic::ID how) const {
    V high = ir_.CreateUnaryIntrinsic(how, a.high);
    V low = ir_.CreateUnaryIntrinsic(how, add(sub(a.high, high), a.low));
    return unless_special(high, exact_sum(high, low));
  }

  V ordered(Pair a, Pair b, V by_low) const {
    V tie = ir_.CreateAnd(ir_.CreateFCmpOEQ(a.high, b.high), by_low);
    return ir_.CreateOr(ir_.CreateFCmpOLT(a.high, b.high), tie);
  }

  llvm::IRBuilder<>& ir_;
};

}  // namespace warpsmith::emit
