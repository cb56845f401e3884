// Values, variables, memory and control flow inside one function.
#include "base/fail.h"
#include "emit/builder/state.h"
#include "emit/codegen/calls.h"

namespace warpsmith::builder {

using registry::is_pointer;

llvm::Type* llvm_type_of(llvm::LLVMContext& context, Type type) {
  switch (type) {
    case Type::f32:
      return llvm::Type::getFloatTy(context);
    case Type::f64:
      return llvm::Type::getDoubleTy(context);
    case Type::ptr:
      return llvm::PointerType::get(context, 0);
    case Type::ptr_global:
      return llvm::PointerType::get(context, 1);
    case Type::ptr_shared:
      return llvm::PointerType::get(context, 3);
    case Type::ptr_const:
      return llvm::PointerType::get(context, 4);
    case Type::ptr_local:
      return llvm::PointerType::get(context, 5);
    case Type::ptr_shared_cluster:
      return llvm::PointerType::get(context, 7);
    default:
      // The half-precision types too: only instructions compute with them, never LLVM.
      return llvm::IntegerType::get(context, bit_width(type));
  }
}

FunctionState& FunctionState::of(const Function& function) {
  FunctionState& state = *Access::owner(function);
  if (state.function.isDeclaration()) fail("'{}' is external and has no body", state.name());
  return state;
}

llvm::Type* FunctionState::llvm_type(Type type) const {
  if (type == Type::ptr_shared_cluster) require(Floor::parse("sm_90"), "ptr.shared::cluster");
  return llvm_type_of(function.getContext(), type);
}

void FunctionState::check_owner(const FunctionState& owner) const {
  if (&owner != this) fail("'{}' uses a value, variable or label of '{}'", name(), owner.name());
}

void FunctionState::note_use(llvm::Value* value) const {
  auto* definition = llvm::dyn_cast<llvm::Instruction>(value);
  if (!definition || definition->getParent() == ir.GetInsertBlock()) return;
  const auto [crossing, is_new] =
      module->crossings.try_emplace({definition->getParent(), ir.GetInsertBlock()});
  if (is_new) crossing->second = module->place();
}

void FunctionState::require(const Floor& floor, std::string_view form) const {
  emit::require_floor(*module->module, module->target, floor, form);
}

llvm::Value* FunctionState::constant(Type type, std::uint64_t bits) {
  return reinterpret(ir.getInt64(bits), llvm_type(type));
}

llvm::Value* FunctionState::reinterpret(llvm::Value* value, llvm::Type* type) {
  if (value->getType() == type) return value;
  const llvm::DataLayout& layout = function.getDataLayout();
  value = ir.CreateBitOrPointerCast(value, ir.getIntNTy(layout.getTypeSizeInBits(value->getType())));
  return ir.CreateBitOrPointerCast(ir.CreateZExtOrTrunc(value, ir.getIntNTy(layout.getTypeSizeInBits(type))),
                                   type);
}

llvm::Value* FunctionState::cast_space(llvm::Value* pointer, Type from, Type to) {
  if (from == to) return pointer;
  if (from == Type::ptr_shared && to == Type::ptr_shared_cluster)
    return ir.CreateAddrSpaceCast(pointer, llvm_type(to));
  if (from != Type::ptr && to != Type::ptr)
    fail("a {} cannot become a {}", warpsmith::name(from), warpsmith::name(to));
  return ir.CreateAddrSpaceCast(pointer, llvm_type(to));
}

llvm::AllocaInst* FunctionState::allocate(llvm::Type* type) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

// Values and variables.

Value Value::as(Type type) const {
  FunctionState& state = *Access::owner(*this);
  if (bit_width(type) != bit_width(type_)) {
    fail("a {}-bit {} cannot be read as a {}-bit {}", bit_width(type_), name(type_), bit_width(type),
         name(type));
  }
  return state.wrap(state.reinterpret(state.unwrap(*this), state.llvm_type(type)), type);
}

Value Value::to(Type type) const {
  FunctionState& state = *Access::owner(*this);
  if (type == type_) return *this;
  if (is_pointer(type_) && is_pointer(type))
    return state.wrap(state.cast_space(state.unwrap(*this), type_, type), type);
  return convert_number(*this, type);
}

Value Value::element(Type type, const Operand& index) const {
  FunctionState& state = *Access::owner(*this);
  if (!is_pointer(type_)) fail("only a pointer has elements, and this is a {}", name(type_));
  const Value position = Access::number(index) ? function().constant(Type::s64, index) : Access::value(index);
  if (!registry::is_integer(position.type()) || position.type() == Type::b128) {
    fail("an index or an offset must be an integer, not a {}", name(position.type()));
  }
  llvm::Value* wide = state.ir.CreateIntCast(state.unwrap(position), state.ir.getInt64Ty(),
                                             registry::is_signed(position.type()));
  return state.wrap(state.ir.CreateGEP(state.llvm_type(type), state.unwrap(*this), wide), type_);
}

Value Variable::get() const {
  FunctionState& state = *Access::owner(*this);
  return state.wrap(state.ir.CreateLoad(state.llvm_type(type_), state.unwrap(*this)), type_);
}

void Variable::set(const Operand& value) const {
  const std::shared_ptr<FunctionState>& state = Access::owner(*this);
  const Value stored = value_as(Access::make_function(state), value, type_, "the value of this variable");
  state->ir.CreateStore(state->unwrap(stored), state->unwrap(*this));
}

Target Function::target() const { return Access::owner(*this)->module->target; }

Value Function::parameter(std::size_t index) const {
  FunctionState& state = FunctionState::of(*this);
  if (index >= state.parameters.size()) {
    fail("'{}' has {} parameters, so there is no parameter {}", state.name(), state.parameters.size(), index);
  }
  const Parameter& declared = state.parameters[index];
  const Type type = declared.bytes != 0 ? Type::ptr : declared.type;
  return state.wrap(state.reinterpret(state.function.getArg(index), state.llvm_type(type)), type);
}

Value Function::constant(Type type, const Operand& number) const {
  FunctionState& state = FunctionState::of(*this);
  const std::optional<registry::Number> literal = Access::number(number);
  if (!literal) fail("a constant is made from a plain number");
  const std::optional<std::uint64_t> bits = literal->encode(type);
  if (!bits) fail("{} is not representable as {}", literal->text(), name(type));
  return state.wrap(state.constant(type, *bits), type);
}

Variable Function::variable(Type type) const {
  FunctionState& state = FunctionState::of(*this);
  llvm::AllocaInst* slot = state.allocate(state.llvm_type(type));
  llvm::Value* zero = llvm::Constant::getNullValue(slot->getAllocatedType());
  // Once for a branch that jumps over the declaration, and again at each pass through it.
  llvm::IRBuilder<>(slot->getParent(), std::next(slot->getIterator())).CreateStore(zero, slot);
  state.ir.CreateStore(zero, slot);
  return Access::make<Variable>(state_, slot, type);
}

Variable Function::variable(Type type, const Operand& initial) const {
  const Variable made = variable(type);
  made.set(initial);
  return made;
}

// Memory.

Value Function::address(const Symbol& symbol) const {
  FunctionState& state = FunctionState::of(*this);
  if (Access::owner(symbol) != state.module)
    fail("'{}' uses a symbol that is not of its module", state.name());
  return state.wrap(static_cast<llvm::GlobalVariable*>(Access::handle(symbol)), Access::type(symbol));
}

Value Function::shared(std::size_t bytes, std::size_t alignment) const {
  FunctionState& state = FunctionState::of(*this);
  check_array("a shared array", bytes, alignment);
  llvm::Module& module = *state.module->module;
  auto* type = llvm::ArrayType::get(state.ir.getInt8Ty(), bytes);
  auto* array = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                         llvm::UndefValue::get(type),
                                         fmt::format("{}$shared{}", state.name(), module.global_size()),
                                         nullptr, llvm::GlobalValue::NotThreadLocal, 3);
  array->setAlignment(llvm::Align(alignment));
  return state.wrap(array, Type::ptr_shared);
}

Value Function::local(std::size_t bytes, std::size_t alignment) const {
  FunctionState& state = FunctionState::of(*this);
  check_array("a local array", bytes, alignment);
  llvm::AllocaInst* array = state.allocate(llvm::ArrayType::get(state.ir.getInt8Ty(), bytes));
  array->setAlignment(llvm::Align(alignment));
  return state.wrap(array, Type::ptr).to(Type::ptr_local);
}

// Control flow.

namespace {

llvm::BasicBlock* new_block(FunctionState& state) {
  return llvm::BasicBlock::Create(state.ir.getContext(), "", &state.function);
}

llvm::BasicBlock* block_of(const FunctionState& state, const Label& label) {
  return llvm::cast<llvm::BasicBlock>(state.unwrap(label));
}

llvm::Value* condition_of(const FunctionState& state, const Value& condition) {
  llvm::Value* value = state.unwrap(condition);
  if (condition.type() != Type::pred) fail("a condition must be a pred, not a {}", name(condition.type()));
  return value;
}

}  // namespace

Label Function::label() const {
  FunctionState& state = FunctionState::of(*this);
  llvm::BasicBlock* block = new_block(state);
  state.module->unplaced_labels.emplace(block, state.module->place());
  return Access::make<Label>(state_, static_cast<llvm::Value*>(block));
}

void Function::place(const Label& label) const {
  FunctionState& state = FunctionState::of(*this);
  llvm::BasicBlock* block = block_of(state, label);
  if (state.module->unplaced_labels.erase(block) == 0) fail("'{}' places one label twice", state.name());
  block->moveAfter(state.ir.GetInsertBlock());
  state.ir.CreateBr(block);
  state.ir.SetInsertPoint(block);
}

void Function::branch(const Label& label) const {
  FunctionState& state = FunctionState::of(*this);
  state.ir.CreateBr(block_of(state, label));
  state.ir.SetInsertPoint(new_block(state));
}

void Function::branch_if(const Value& condition, const Label& label) const {
  FunctionState& state = FunctionState::of(*this);
  llvm::Value* taken = condition_of(state, condition);
  llvm::BasicBlock* target = block_of(state, label);
  llvm::BasicBlock* next = new_block(state);
  state.ir.CreateCondBr(taken, target, next);
  state.ir.SetInsertPoint(next);
}

void Function::branch_indexed(const Value& index, const std::vector<Label>& labels) const {
  FunctionState& state = FunctionState::of(*this);
  llvm::Value* position = state.unwrap(value_as(*this, index, Type::u32, "the index of a branch"));
  for (const Label& label : labels) block_of(state, label);
  llvm::BasicBlock* beyond = new_block(state);
  llvm::SwitchInst* jump = state.ir.CreateSwitch(position, beyond, labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i)
    jump->addCase(state.ir.getInt32(i), block_of(state, labels[i]));
  state.ir.SetInsertPoint(beyond);
  ptx("trap");
}

void Function::when(const Value& condition, const std::function<void()>& then,
                    const std::function<void()>& otherwise) const {
  condition_of(FunctionState::of(*this), condition);
  const Label other = label();
  const Label end = label();
  branch_if(!condition, other);
  if (then) then();
  branch(end);
  place(other);
  if (otherwise) otherwise();
  place(end);
}

void Function::loop_while(const std::function<Value()>& condition, const std::function<void()>& body) const {
  if (!condition) fail("a loop needs a condition");
  const Label top = label();
  const Label end = label();
  place(top);
  const Value again = condition();
  condition_of(FunctionState::of(*this), again);
  branch_if(!again, end);
  if (body) body();
  branch(top);
  place(end);
}

void Function::for_range(const Operand& begin, const Operand& end, const Operand& step,
                         const std::function<void(const Value&)>& body) const {
  if (!body) fail("a loop needs a body");
  const RangeLoop loop(*this, begin, end, step);
  body(loop.index());
  loop.close();
}

RangeLoop::RangeLoop(const Function& function, const Operand& begin, const Operand& end, const Operand& step)
    : step_(step) {
  const auto first = Access::number(begin);
  const Type type = !first                  ? Access::value(begin).type()
                    : !Access::number(end)  ? Access::value(end).type()
                    : !Access::number(step) ? Access::value(step).type()
                    : first->negative       ? Type::s32
                                            : Type::u32;
  if (const auto stride = Access::number(step); stride && (stride->negative || stride->bits == 0)) {
    fail("the step of for_range must be positive, not {}", stride->text());
  }
  counter_ = function.variable(type, begin);
  top_ = function.label();
  exit_ = function.label();
  function.place(top_);
  index_ = counter_;
  function.branch_if(!(index_ < end), exit_);
}

void RangeLoop::close() const {
  const Function function = index_.function();
  counter_.set(index_ + step_);
  function.branch(top_);
  function.place(exit_);
}

void Function::ret(const std::vector<Operand>& results) const {
  FunctionState& state = FunctionState::of(*this);
  if (results.size() != state.results.size()) {
    fail("'{}' has {} results, not {}", state.name(), state.results.size(), results.size());
  }
  std::vector<llvm::Value*> values;
  values.reserve(results.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    values.push_back(
        state.unwrap(value_as(*this, results[i], state.results[i], fmt::format("result {}", i + 1))));
  }
  if (values.empty()) {
    state.ir.CreateRetVoid();
  } else if (values.size() == 1) {
    state.ir.CreateRet(values[0]);
  } else {
    state.ir.CreateAggregateRet(values.data(), values.size());
  }
  state.ir.SetInsertPoint(new_block(state));
}

Results Function::call(const Function& callee, const std::vector<Operand>& arguments) const {
  FunctionState& state = FunctionState::of(*this);
  const FunctionState& target = *Access::owner(callee);
  if (target.module != state.module) fail("'{}' calls '{}' of another module", state.name(), target.name());
  if (target.function.getCallingConv() == llvm::CallingConv::PTX_Kernel) {
    fail("'{}' is a kernel, which is launched and cannot be called", target.name());
  }
  if (arguments.size() != target.parameters.size()) {
    fail("'{}' takes {} arguments, not {}", target.name(), target.parameters.size(), arguments.size());
  }
  std::vector<llvm::Value*> values;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = target.parameters[i];
    const std::string place = fmt::format("argument {} of '{}'", i + 1, target.name());
    llvm::Value* value =
        state.unwrap(value_as(*this, arguments[i], parameter.bytes != 0 ? Type::ptr : parameter.type, place));
    // The casts do something only for a function of libdevice that was declared with untyped bits.
    values.push_back(state.ir.CreateBitOrPointerCast(value, target.function.getArg(i)->getType()));
  }
  llvm::CallInst* call = state.ir.CreateCall(&target.function, values);
  call->setAttributes(target.function.getAttributes().removeFnAttributes(state.ir.getContext()));
  call->addFnAttr(llvm::Attribute::NoBuiltin);

  Results results;
  for (unsigned i = 0; i < target.results.size(); ++i) {
    llvm::Value* result = target.results.size() == 1 ? call : state.ir.CreateExtractValue(call, i);
    result = state.ir.CreateBitOrPointerCast(result, llvm_type_of(state.ir.getContext(), target.results[i]));
    results.push_back(state.wrap(result, target.results[i]));
  }
  return results;
}

}  // namespace warpsmith::builder
