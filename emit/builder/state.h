// The LLVM objects behind a Module and a Function.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>

#include "emit/builder/access.h"
#include "registry/decision.h"

namespace warpsmith::builder {

struct ModuleState {
  explicit ModuleState(const Target& target);

  Target target;
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  /// See Module::locate_errors_by. `place` gives " (at LOCATION)", or nothing.
  std::function<std::string()> locator;
  std::string place() const { return locator ? " (at " + locator() + ")" : ""; }
  /// With the place where each was made.
  std::map<const llvm::BasicBlock*, std::string> unplaced_labels;
  /// With a locator: the place where a value of the first block was first used in the second.
  std::map<std::pair<llvm::BasicBlock*, llvm::BasicBlock*>, std::string> crossings;
};

struct FunctionState : std::enable_shared_from_this<FunctionState> {
  FunctionState(std::shared_ptr<ModuleState> module, llvm::Function& function)
      : module(std::move(module)), function(function), ir(function.getContext()) {}

  /// The state of a function that has a body to append to.
  static FunctionState& of(const Function& function);

  std::string name() const { return function.getName().str(); }
  llvm::Type* llvm_type(Type type) const;
  Value wrap(llvm::Value* value, Type type) { return Access::make<Value>(shared_from_this(), value, type); }
  /// The LLVM object of a Value, Variable or Label, which must belong to this function.
  template <class Handle>
  llvm::Value* unwrap(const Handle& handle) const {
    check_owner(*Access::owner(handle));
    auto* value = static_cast<llvm::Value*>(Access::handle(handle));
    if (std::is_same_v<Handle, Value> && module->locator) note_use(value);
    return value;
  }
  void note_use(llvm::Value* value) const;
  void check_owner(const FunctionState& owner) const;
  /// Throws Unsupported below the floor, and raises the module's PTX version to it.
  void require(const Floor& floor, std::string_view form) const;

  llvm::Value* constant(Type type, std::uint64_t bits);
  /// The same bits as another LLVM type, cut or extended with zeros to its width.
  llvm::Value* reinterpret(llvm::Value* value, llvm::Type* type);
  /// The same location as a pointer of another state space.
  llvm::Value* cast_space(llvm::Value* pointer, Type from, Type to);
  llvm::AllocaInst* allocate(llvm::Type* type);

  std::shared_ptr<ModuleState> module;
  llvm::Function& function;
  llvm::IRBuilder<> ir;
  std::vector<Parameter> parameters;
  std::vector<Type> results;
};

llvm::Type* llvm_type_of(llvm::LLVMContext& context, Type type);
/// Throws unless the size and the alignment of an array make sense.
void check_array(std::string_view name, std::size_t bytes, std::size_t alignment);

/// False where PTX gives some value and LLVM's operation might be undefined: an integer division by a
/// variable.
bool is_defined_in_llvm(std::string_view spelling, const std::vector<llvm::Value*>& inputs);

/// Carries out a plan of the core tier. Each address among the inputs is already a pointer, offset included.
std::vector<llvm::Value*> emit_core(FunctionState& state, std::string_view spelling,
                                    const registry::Binding& binding,
                                    const std::vector<llvm::Value*>& inputs);

/// Function::nvvm. `result` binds a slot that no argument does.
Results emit_intrinsic(FunctionState& state, const Intrinsic& record, const std::vector<Operand>& arguments,
                       std::optional<Type> result = std::nullopt);

}  // namespace warpsmith::builder
