// Lanes on the CPU: a varying value is a vector with as many lanes as the processor has for floats.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "base/fail.h"
#include "emit/codegen/host_machine.h"
#include "emit/entry/lanes.h"

namespace warpsmith::emit::lanes {
namespace {

class CpuUnit final : public Unit {
 public:
  explicit CpuUnit(HostMachine& machine)
      : lanes_(2 * machine.lanes),
        machine_(machine),
        ir_(machine.ir),
        addresses_(machine.local(vector_of(ir_.getInt64Ty()))) {}

  Value argument(int index) {
    return wrap(ir_.CreateTrunc(machine_.argument(index), ir_.getInt32Ty()), Type::s32);
  }

  Value parameter(int index, Type type) override {
    return wrap(machine_.load_parameter(scalar(type), sizeof(std::int64_t) * index), type);
  }

  int use_lanes(int /*count*/) override { return lanes_; }

  Value lane() override { return wrap(ir_.CreateStepVector(vector_of(ir_.getInt32Ty())), Type::s32); }

  Value constant(Type type, double number) override {
    llvm::Type* kind = scalar(type);
    if (kind->isFloatingPointTy()) return wrap(llvm::ConstantFP::get(kind, number), type);
    return wrap(llvm::ConstantInt::get(kind, static_cast<std::int64_t>(number), number < 0), type);
  }

  Value apply(Op op, Type result, const Values& operands) override {
    const bool varying = llvm::any_of(operands, [&](const Value& each) { return is_vector(each); });
    Parts x;
    for (const Value& operand : operands) x.push_back(varying ? spread(operand) : values_[operand.id]);
    return wrap(compute(op, varying ? vector_of(scalar(result)) : scalar(result), x), result);
  }

  Value any(const Value& mask) override { return wrap(ir_.CreateIsNotNull(bits_of(mask)), Type::pred); }

  /// Each lane's numbers take one plain load, and shuffles sort them. That beats the processor's gathers,
  /// which also have no form for bytes.
  Values load(Type stored, const Value& address, int count, bool /*aligned*/) override {
    llvm::Type* element = scalar(stored);
    Values numbers;
    if (!is_vector(address)) {
      llvm::Value* first = ir_.CreateIntToPtr(values_[address.id], ir_.getPtrTy());
      for (int i = 0; i < count; ++i) {
        numbers.push_back(widened(read(element, ir_.CreateConstGEP1_32(element, first, i)), stored));
      }
      return numbers;
    }
    put_aside(address);
    llvm::Value* all = nullptr;
    if (const int bits = bit_width(stored) * count; bits <= 64) {
      all = llvm::PoisonValue::get(vector_of(ir_.getIntNTy(bits)));
      for (int i = 0; i < lanes_; ++i)
        all = ir_.CreateInsertElement(all, read(ir_.getIntNTy(bits), pointer_of(i)), i);
      all = ir_.CreateBitCast(all, llvm::FixedVectorType::get(element, lanes_ * count));
    } else {
      Parts runs;
      for (int i = 0; i < lanes_; ++i)
        runs.push_back(read(llvm::FixedVectorType::get(element, count), pointer_of(i)));
      all = llvm::concatenateVectors(ir_, runs);
    }
    for (int i = 0; i < count; ++i) {
      numbers.push_back(
          widened(ir_.CreateShuffleVector(all, llvm::createStrideMask(i, count, lanes_)), stored));
    }
    return numbers;
  }

  void prefetch(const Value& address) override {
    llvm::Value* first = ir_.CreateExtractElement(spread(address), std::uint64_t{0});
    ir_.CreateIntrinsic(
        llvm::Intrinsic::prefetch, {ir_.getPtrTy()},
        {ir_.CreateIntToPtr(first, ir_.getPtrTy()), ir_.getInt32(0), ir_.getInt32(2), ir_.getInt32(1)});
  }

  void store(Type stored, const Value& address, const Value& value, const Value& mask,
             bool in_a_row) override {
    llvm::Value* numbers = ir_.CreateTruncOrBitCast(spread(value), vector_of(scalar(stored)));
    llvm::Value* pointers = ir_.CreateIntToPtr(spread(address), vector_of(ir_.getPtrTy()));
    const llvm::Align anywhere(1);
    const auto first = [&] { return ir_.CreateExtractElement(pointers, std::uint64_t{0}); };
    const auto every_lane = [&] {
      if (in_a_row) {
        ir_.CreateAlignedStore(numbers, first(), anywhere);
        return;
      }
      put_aside(address);
      for (int i = 0; i < lanes_; ++i)
        ir_.CreateAlignedStore(ir_.CreateExtractElement(numbers, i), pointer_of(i), anywhere);
    };
    when(wrap(ir_.CreateIsNull(ir_.CreateNot(bits_of(mask))), Type::pred), every_lane, [&] {
      in_a_row ? ir_.CreateMaskedStore(numbers, first(), anywhere, spread(mask))
               : ir_.CreateMaskedScatter(numbers, pointers, anywhere, spread(mask));
    });
  }

  int variable(Type type) override {
    variable_types_.push_back(type);
    variables_.push_back(llvm::cast<llvm::AllocaInst>(machine_.local(vector_of(scalar(type)))));
    return static_cast<int>(variables_.size()) - 1;
  }

  Value get(int variable) override {
    llvm::AllocaInst* slot = variables_[variable];
    return wrap(ir_.CreateLoad(slot->getAllocatedType(), slot), variable_types_[variable]);
  }

  void set(int variable, const Value& value) override {
    ir_.CreateStore(spread(value), variables_[variable]);
  }

  void when(const Value& condition, const std::function<void()>& then,
            const std::function<void()>& otherwise) override {
    llvm::BasicBlock *taken = new_block(), *other = new_block(), *end = new_block();
    ir_.CreateCondBr(values_[condition.id], taken, other);
    fill(taken, then, end);
    fill(other, otherwise, end);
    ir_.SetInsertPoint(end);
  }

  void loop_while(const std::function<Value()>& condition, const std::function<void()>& body) override {
    llvm::BasicBlock *head = new_block(), *inside = new_block(), *end = new_block();
    ir_.CreateBr(head);
    ir_.SetInsertPoint(head);
    const Value again = condition();
    ir_.CreateCondBr(values_[again.id], inside, end);
    fill(inside, body, head);
    ir_.SetInsertPoint(end);
  }

  void for_range(const Value& begin, const Value& end, int step,
                 const std::function<void(const Value&)>& body) override {
    llvm::BasicBlock* before = ir_.GetInsertBlock();
    llvm::PHINode* counter = nullptr;
    Value index;
    loop_while(
        [&] {
          counter = ir_.CreatePHI(ir_.getInt32Ty(), 2);
          counter->addIncoming(values_[begin.id], before);
          index = wrap(counter, Type::s32);
          return index < end;
        },
        [&] {
          body(index);
          counter->addIncoming(ir_.CreateAdd(counter, ir_.getInt32(step)), ir_.GetInsertBlock());
        });
  }

  /// Moves the variables from the stack into registers, which no later pass would do.
  void finish() {
    llvm::Instruction* provisional_end = ir_.CreateRetVoid();
    llvm::DominatorTree dominators(*ir_.GetInsertBlock()->getParent());
    llvm::PromoteMemToReg(variables_, dominators);
    provisional_end->eraseFromParent();
  }

 private:
  llvm::Type* scalar(Type type) const {
    if (type == Type::f32) return ir_.getFloatTy();
    return type == Type::f64 ? ir_.getDoubleTy() : ir_.getIntNTy(bit_width(type));
  }

  llvm::Type* vector_of(llvm::Type* element) const { return llvm::FixedVectorType::get(element, lanes_); }
  bool is_vector(const Value& value) const { return values_[value.id]->getType()->isVectorTy(); }

  Value wrap(llvm::Value* value, Type type) {
    values_.push_back(value);
    return {this, static_cast<int>(values_.size()) - 1, type};
  }

  llvm::Value* spread(const Value& value) const {
    return is_vector(value) ? values_[value.id] : ir_.CreateVectorSplat(lanes_, values_[value.id]);
  }

  llvm::Value* bits_of(const Value& mask) const {
    return ir_.CreateBitCast(spread(mask), ir_.getIntNTy(lanes_));
  }

  llvm::Value* read(llvm::Type* type, llvm::Value* pointer) const {
    return ir_.CreateAlignedLoad(type, pointer, llvm::Align(1));
  }

  Value widened(llvm::Value* number, Type stored) {
    const Type type = loaded_type(stored);
    if (type != Type::s32) return wrap(number, type);
    const bool is_signed = stored == Type::s8 || stored == Type::s16;
    return wrap(ir_.CreateIntCast(number, number->getType()->getWithNewBitWidth(32), is_signed), type);
  }

  /// Passes a vector of addresses through memory, which is several times as fast as taking it apart. The
  /// fence keeps LLVM from seeing through that.
  void put_aside(const Value& address) const {
    ir_.CreateStore(spread(address), addresses_);
    ir_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent, llvm::SyncScope::SingleThread);
  }

  llvm::Value* pointer_of(int lane) const {
    return ir_.CreateLoad(ir_.getPtrTy(), ir_.CreateConstGEP1_32(ir_.getInt64Ty(), addresses_, lane));
  }

  llvm::Value* compute(Op op, llvm::Type* result, const Parts& x) const {
    using llvm::Intrinsic::ID;
    const bool floats = x[0]->getType()->isFPOrFPVectorTy();
    const auto call = [&](ID intrinsic) { return ir_.CreateIntrinsic(intrinsic, {result}, x); };
    const auto wide = [&](int i) { return ir_.CreateSExt(x[i], result); };
    // clang-format off
    switch (op) {
      case Op::add:         return floats ? ir_.CreateFAdd(x[0], x[1]) : ir_.CreateAdd(x[0], x[1]);
      case Op::subtract:    return floats ? ir_.CreateFSub(x[0], x[1]) : ir_.CreateSub(x[0], x[1]);
      case Op::multiply:    return floats ? ir_.CreateFMul(x[0], x[1]) : ir_.CreateMul(x[0], x[1]);
      case Op::divide:      return ir_.CreateFDiv(x[0], x[1]);
      case Op::fma:         return call(llvm::Intrinsic::fma);
      case Op::floor:       return call(llvm::Intrinsic::floor);
      case Op::abs:         return call(llvm::Intrinsic::fabs);
      case Op::min:         return call(llvm::Intrinsic::smin);
      case Op::max:         return call(llvm::Intrinsic::smax);
      case Op::shift_right: return ir_.CreateAShr(x[0], x[1]);
      case Op::bit_and:     return ir_.CreateAnd(x[0], x[1]);
      case Op::bit_or:      return ir_.CreateOr(x[0], x[1]);
      case Op::bit_xor:     return ir_.CreateXor(x[0], x[1]);
      case Op::less:        return floats ? ir_.CreateFCmpOLT(x[0], x[1]) : ir_.CreateICmpSLT(x[0], x[1]);
      case Op::equal:       return floats ? ir_.CreateFCmpOEQ(x[0], x[1]) : ir_.CreateICmpEQ(x[0], x[1]);
      case Op::below:       return ir_.CreateICmpULT(x[0], x[1]);
      case Op::select:      return ir_.CreateSelect(x[0], x[1], x[2]);
      case Op::advance:     return ir_.CreateAdd(x[0], ir_.CreateMul(wide(1), wide(2)));
      case Op::reinterpret: return ir_.CreateBitCast(x[0], result);
      case Op::convert:     return ir_.CreateCast(llvm::CastInst::getCastOpcode(x[0], true, result, true), x[0], result);
    }
    // clang-format on
    fail<InternalError>("an unknown operation on lanes");
  }

  llvm::BasicBlock* new_block() const {
    return llvm::BasicBlock::Create(ir_.getContext(), "", ir_.GetInsertBlock()->getParent());
  }

  void fill(llvm::BasicBlock* block, const std::function<void()>& contents, llvm::BasicBlock* next) const {
    ir_.SetInsertPoint(block);
    contents();
    ir_.CreateBr(next);
  }

  const int lanes_;
  HostMachine& machine_;
  llvm::IRBuilder<>& ir_;
  llvm::Value* addresses_;
  std::vector<llvm::Value*> values_;
  std::vector<llvm::AllocaInst*> variables_;
  std::vector<Type> variable_types_;
};

}  // namespace

std::string host_object(int place_count, const Text& text) {
  return compile_for_host(instruction_set(HostIsa::best), place_count, [&](HostMachine& machine) {
    CpuUnit unit(machine);
    Values place(place_count);
    for (int i = 0; i < place_count; ++i) place[i] = unit.argument(i);
    text(unit, place);
    unit.finish();
  });
}

}  // namespace warpsmith::emit::lanes
