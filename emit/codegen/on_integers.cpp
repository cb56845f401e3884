#include "emit/codegen/on_integers.h"

#include <cmath>

namespace warpsmith::emit {
namespace {

constexpr std::uint64_t sign_bit = 1ULL << 63, infinity_bits = 0x7ffULL << 52;
constexpr std::uint32_t float_sign_bit = 1U << 31, float_infinity_bits = 0xffU << 23;
/// The bias of a double's exponent, less that of a float's.
constexpr std::uint32_t bias_gap = 1023 - 127;

class Integers {
 public:
  explicit Integers(Machine& machine)
      : machine_(machine),
        ir_(machine.ir),
        half_type_(machine.widen(ir_.getInt32Ty())),
        word_type_(machine.widen(ir_.getInt64Ty())) {}

  llvm::Value* absolute(llvm::Value* x) const { return as_double(ir_.CreateAnd(bits(x), ~sign_bit)); }
  llvm::Value* negated(llvm::Value* x) const { return as_double(ir_.CreateXor(bits(x), sign_bit)); }

  /// A NaN's rank lies beyond the infinities. If a is not below them and b not above, then neither can be a
  /// NaN and also pass the test.
  llvm::Value* compare(llvm::CmpInst::Predicate test, llvm::Value* a, llvm::Value* b) const {
    llvm::Value *first = rank(a), *second = rank(b);
    llvm::Value* ordered = ir_.CreateAnd(ir_.CreateICmpSGE(first, word(0 - infinity_bits)),
                                         ir_.CreateICmpSLE(second, word(infinity_bits)));
    return ir_.CreateAnd(ir_.CreateICmp(test, first, second), ordered);
  }

  /// Rounds to nearest, ties to even.
  llvm::Value* to_float(llvm::Value* x) const {
    llvm::Value* high = ir_.CreateTrunc(ir_.CreateLShr(bits(x), 32), half_type_);
    llvm::Value* low = ir_.CreateTrunc(bits(x), half_type_);
    llvm::Value* exponent = ir_.CreateAnd(ir_.CreateLShr(high, 20), 0x7ff);
    // The leading one at bit 29, then the fraction, and in bit 0 whether any more of it is set.
    llvm::Value* digits = ir_.CreateOr(ir_.CreateShl(high, 9), ir_.CreateLShr(low, 23));
    digits = ir_.CreateOr(ir_.CreateAnd(digits, (1U << 29) - 1), 1U << 29);
    digits = ir_.CreateOr(digits, least(ir_.CreateAnd(low, (1U << 23) - 1), half(1)));
    // A normal float drops 6 of these bits, and a subnormal one more.
    llvm::Value* normal = ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, exponent, half(bias_gap + 1));
    llvm::Value* dropped = least(ir_.CreateAdd(ir_.CreateSub(normal, exponent), half(6)), half(31));
    llvm::Value* under_half = ir_.CreateLShr(half(~0U >> 1), ir_.CreateSub(half(32), dropped));
    llvm::Value* odd = ir_.CreateAnd(ir_.CreateLShr(digits, dropped), 1);
    digits = ir_.CreateLShr(ir_.CreateAdd(ir_.CreateAdd(digits, under_half), odd), dropped);
    // The leading one and any carry of the rounding add to the exponent.
    llvm::Value* binades = least(ir_.CreateSub(normal, half(bias_gap + 1)), half(0xff));
    llvm::Value* size = least(ir_.CreateAdd(ir_.CreateShl(binades, 23), digits), half(float_infinity_bits));
    llvm::Value* is_nan = ir_.CreateICmpUGT(ir_.CreateAnd(bits(x), ~sign_bit), word(infinity_bits));
    size = ir_.CreateSelect(is_nan, half(float_infinity_bits | 1U << 22), size);
    return ir_.CreateBitCast(ir_.CreateOr(size, ir_.CreateAnd(high, float_sign_bit)),
                             machine_.widen(ir_.getFloatTy()));
  }

  llvm::Value* to_double(llvm::Value* x) const {
    const auto number = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };
    llvm::Value* size = ir_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
    // A subnormal float is made normal first, and the exponent makes up for it.
    llvm::Value* subnormal = ir_.CreateFCmpOLT(size, number(0x1p-126));
    llvm::Value* normal =
        ir_.CreateBitCast(ir_.CreateSelect(subnormal, ir_.CreateFMul(x, number(0x1p24)), x), half_type_);
    llvm::Value* gap = ir_.CreateSelect(subnormal, half((bias_gap - 24) << 20), half(bias_gap << 20));
    gap = ir_.CreateSelect(ir_.CreateFCmpOEQ(x, number(0)), half(0), gap);
    gap = ir_.CreateSelect(ir_.CreateFCmpOLT(size, number(INFINITY)), gap, half((0x7ff - 0xff) << 20));
    // The shift copies the sign into three bits of the exponent, which the mask clears.
    llvm::Value* high = ir_.CreateAdd(ir_.CreateAnd(ir_.CreateAShr(normal, 3), 0x8fffffff), gap);
    return as_double(ir_.CreateOr(ir_.CreateShl(ir_.CreateZExt(high, word_type_), 32),
                                  ir_.CreateZExt(ir_.CreateShl(normal, 29), word_type_)));
  }

 private:
  llvm::Value* half(std::uint32_t value) const { return llvm::ConstantInt::get(half_type_, value); }
  llvm::Value* word(std::uint64_t value) const { return llvm::ConstantInt::get(word_type_, value); }
  llvm::Value* bits(llvm::Value* x) const { return ir_.CreateBitCast(x, word_type_); }
  llvm::Value* as_double(llvm::Value* x) const {
    return ir_.CreateBitCast(x, machine_.widen(ir_.getDoubleTy()));
  }
  llvm::Value* least(llvm::Value* a, llvm::Value* b) const {
    return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b);
  }

  /// An integer in the order of the doubles, which is the same for both zeros.
  llvm::Value* rank(llvm::Value* x) const {
    return ir_.CreateSelect(ir_.CreateIsNeg(bits(x)), ir_.CreateSub(word(sign_bit), bits(x)), bits(x));
  }

  Machine& machine_;
  llvm::IRBuilder<>& ir_;
  llvm::Type *half_type_, *word_type_;
};

}  // namespace

llvm::Value* on_integers(Machine& machine, const Node& node, Type from, llvm::ArrayRef<llvm::Value*> x) {
  const Integers integers(machine);
  if (node.op == Op::convert && from == Type::f32 && node.type == Type::f64) return integers.to_double(x[0]);
  if (from != Type::f64) return nullptr;
  // clang-format off
  switch (node.op) {
    case Op::convert:    return node.type == Type::f32 ? integers.to_float(x[0]) : nullptr;
    case Op::abs:        return integers.absolute(x[0]);
    case Op::negate:     return integers.negated(x[0]);
    case Op::less:       return integers.compare(llvm::CmpInst::ICMP_SLT, x[0], x[1]);
    case Op::less_equal: return integers.compare(llvm::CmpInst::ICMP_SLE, x[0], x[1]);
    case Op::equal:      return integers.compare(llvm::CmpInst::ICMP_EQ, x[0], x[1]);
    case Op::not_equal:  return machine.ir.CreateNot(integers.compare(llvm::CmpInst::ICMP_EQ, x[0], x[1]));
    default:             return nullptr;
  }
  // clang-format on
}

}  // namespace warpsmith::emit
