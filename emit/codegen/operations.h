// The IR of one part of one node that is not control flow.
#pragma once

#include <bit>

#include "base/fail.h"
#include "emit/codegen/double_single.h"
#include "emit/codegen/lowering.h"

namespace warpsmith::emit {

class Operations {
 public:
  explicit Operations(Machine& machine) : machine_(machine), ir_(machine.ir), pairs_(machine.ir) {}

  llvm::Type* scalar_type(Type type) const {
    if (type == Type::word) return ir_.getInt64Ty();
    if (type == Type::mask) return ir_.getInt1Ty();
    return type == Type::f64 ? ir_.getDoubleTy() : ir_.getFloatTy();
  }

  llvm::Value* leaf(const Node& node) const {
    llvm::Type* scalar = scalar_type(node.type);
    if (node.op == Op::slot) {
      const auto read = [&](int byte) {
        return machine_.broadcast(machine_.load_parameter(scalar, node.immediate * 8 + byte));
      };
      llvm::Value* first = read(0);
      return node.type == Type::ds ? pairs_.pack(first, read(4)) : first;
    }
    llvm::Type* type = machine_.widen(scalar);
    if (scalar->isIntegerTy()) return llvm::ConstantInt::get(type, node.immediate);
    const auto value = std::bit_cast<double>(node.immediate);
    llvm::Value* high = llvm::ConstantFP::get(type, value);
    if (node.type != Type::ds) return high;
    const auto rounded = static_cast<float>(value);
    return pairs_.pack(high, llvm::ConstantFP::get(type, __builtin_isfinite(rounded) ? value - rounded : 0));
  }

  llvm::Value* select(llvm::Value* condition, llvm::Value* yes, llvm::Value* no) const {
    return yes->getType()->isStructTy() ? pairs_.apply(Op::select, {condition, yes, no})
                                        : ir_.CreateSelect(condition, yes, no);
  }

  /// `from` is the type of the first operand.
  llvm::Value* apply(const Node& node, Type from, llvm::ArrayRef<llvm::Value*> x) const {
    switch (node.op) {
      case Op::select:
        return select(x[0], x[1], x[2]);
      case Op::convert:
        return narrow(widen(x[0], from), node.type);
      case Op::to_word:
        // Out of range the conversion is poison, which must not reach a branch or an address.
        return ir_.CreateFreeze(ir_.CreateFPToSI(widen(x[0], from), machine_.widen(ir_.getInt64Ty())));
      case Op::to_real:
        return narrow(ir_.CreateSIToFP(x[0], machine_.widen(ir_.getDoubleTy())), node.type);
      case Op::to_bits:
      case Op::from_bits:
        return ir_.CreateBitCast(x[0], machine_.widen(scalar_type(node.type)));
      default:
        if (from == Type::ds) return pairs_.apply(node.op, x);
        return from == Type::word || from == Type::mask ? integer(node.op, x) : floating(node.op, x);
    }
  }

 private:
  llvm::Value* widen(llvm::Value* x, Type from) const {
    return from == Type::ds ? pairs_.to_double(x) : ir_.CreateFPCast(x, machine_.widen(ir_.getDoubleTy()));
  }

  llvm::Value* narrow(llvm::Value* x, Type to) const {
    return to == Type::ds ? pairs_.from_double(x) : ir_.CreateFPCast(x, machine_.widen(scalar_type(to)));
  }

  llvm::Value* intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<llvm::Value*> x) const {
    return ir_.CreateIntrinsic(id, {x[0]->getType()}, x);
  }

  llvm::Value* floating(Op op, llvm::ArrayRef<llvm::Value*> x) const {
    // clang-format off
    switch (op) {
      case Op::add:        return ir_.CreateFAdd(x[0], x[1]);
      case Op::subtract:   return ir_.CreateFSub(x[0], x[1]);
      case Op::multiply:   return ir_.CreateFMul(x[0], x[1]);
      case Op::divide:     return ir_.CreateFDiv(x[0], x[1]);
      case Op::negate:     return ir_.CreateFNeg(x[0]);
      case Op::fma:        return intrinsic(llvm::Intrinsic::fma, x);
      case Op::abs:        return intrinsic(llvm::Intrinsic::fabs, x);
      case Op::copysign:   return intrinsic(llvm::Intrinsic::copysign, x);
      case Op::sqrt:       return intrinsic(llvm::Intrinsic::sqrt, x);
      case Op::floor:      return intrinsic(llvm::Intrinsic::floor, x);
      case Op::rint:       return intrinsic(llvm::Intrinsic::roundeven, x);
      case Op::less:       return ir_.CreateFCmpOLT(x[0], x[1]);
      case Op::less_equal: return ir_.CreateFCmpOLE(x[0], x[1]);
      case Op::equal:      return ir_.CreateFCmpOEQ(x[0], x[1]);
      case Op::not_equal:  return ir_.CreateFCmpUNE(x[0], x[1]);
      default:             fail<InternalError>("operation {} does not apply to reals", int(op));
    }
    // clang-format on
  }

  llvm::Value* integer(Op op, llvm::ArrayRef<llvm::Value*> x) const {
    // clang-format off
    switch (op) {
      case Op::add:                return ir_.CreateAdd(x[0], x[1]);
      case Op::subtract:           return ir_.CreateSub(x[0], x[1]);
      case Op::multiply:           return ir_.CreateMul(x[0], x[1]);
      case Op::bit_and:            return ir_.CreateAnd(x[0], x[1]);
      case Op::bit_or:             return ir_.CreateOr(x[0], x[1]);
      case Op::bit_xor:            return ir_.CreateXor(x[0], x[1]);
      case Op::shift_left:         return ir_.CreateShl(x[0], x[1]);
      case Op::shift_right:        return ir_.CreateLShr(x[0], x[1]);
      case Op::shift_right_signed: return ir_.CreateAShr(x[0], x[1]);
      case Op::rotate_right:       return intrinsic(llvm::Intrinsic::fshr, {x[0], x[0], x[1]});
      case Op::multiply_high:      return multiply_high(x[0], x[1]);
      case Op::less:               return ir_.CreateICmpSLT(x[0], x[1]);
      case Op::equal:              return ir_.CreateICmpEQ(x[0], x[1]);
      default:                     fail<InternalError>("operation {} does not apply to words", int(op));
    }
    // clang-format on
  }

  llvm::Value* multiply_high(llvm::Value* a, llvm::Value* b) const {
    if (machine_.lanes == 1) {
      llvm::Value* wide_a = ir_.CreateSExt(a, ir_.getInt128Ty());
      llvm::Value* product = ir_.CreateMul(wide_a, ir_.CreateSExt(b, ir_.getInt128Ty()));
      return ir_.CreateTrunc(ir_.CreateLShr(product, 64), a->getType());
    }
    // Vector units multiply 32-bit halves, and LLVM would take the lanes apart for anything wider.
    const auto low = [&](llvm::Value* x) { return ir_.CreateAnd(x, 0xffffffff); };
    const auto high = [&](llvm::Value* x) { return ir_.CreateLShr(x, 32); };
    const auto multiply_add = [&](llvm::Value* x, llvm::Value* y, llvm::Value* z) {
      return ir_.CreateAdd(ir_.CreateMul(x, y), z);
    };
    llvm::Value *a0 = low(a), *a1 = high(a), *b0 = low(b), *b1 = high(b);
    llvm::Value* first = multiply_add(a1, b0, high(ir_.CreateMul(a0, b0)));
    llvm::Value* second = multiply_add(a0, b1, low(first));
    llvm::Value* result = multiply_add(a1, b1, high(first));
    result = ir_.CreateAdd(result, high(second));
    result = ir_.CreateSub(result, ir_.CreateAnd(ir_.CreateAShr(a, 63), b));
    return ir_.CreateSub(result, ir_.CreateAnd(ir_.CreateAShr(b, 63), a));
  }

  Machine& machine_;
  llvm::IRBuilder<>& ir_;
  DoubleSingle pairs_;
};

}  // namespace warpsmith::emit
