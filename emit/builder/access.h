// The private side of the builder's handles, for the files that need no LLVM.
#pragma once

#include <optional>

#include "registry/binding.h"
#include "warpsmith/builder.h"

namespace warpsmith::builder {

/// The values and variables of a call's operands, in the order of Argument::leaf.
using Leaves = std::vector<const Operand*>;

struct Access {
  /// The function of a Value, Variable or Label. Throws if the handle is empty.
  template <class Handle>
  static const std::shared_ptr<FunctionState>& owner(const Handle& handle) {
    check(handle.function_);
    return handle.function_;
  }
  static const std::shared_ptr<FunctionState>& owner(const Function& function) {
    check(function.state_);
    return function.state_;
  }
  static const std::shared_ptr<ModuleState>& owner(const Symbol& symbol) { return symbol.module_; }
  static const std::shared_ptr<ModuleState>& owner(const Module& module) { return module.state_; }

  template <class Handle>
  static void* handle(const Handle& handle) {
    return handle.handle_;
  }
  static Type type(const Symbol& symbol) { return symbol.type_; }

  template <class Handle>
  static Handle make(std::shared_ptr<FunctionState> function, void* pointer,
                     [[maybe_unused]] Type type = {}) {
    Handle handle;
    handle.function_ = std::move(function);
    handle.handle_ = pointer;
    if constexpr (!std::is_same_v<Handle, Label>) handle.type_ = type;
    return handle;
  }
  static Function make_function(std::shared_ptr<FunctionState> state);
  static Symbol make_symbol(std::shared_ptr<ModuleState> module, void* pointer, Type type);

  static std::optional<registry::Number> number(const Operand& operand);
  /// Null unless the operand is a Variable.
  static const Variable* variable(const Operand& operand);
  /// A Value, or a Variable's present value. Throws for any other operand.
  static Value value(const Operand& operand);
  /// Appends the operand, or the elements of a vector.
  static void flatten(const Operand& operand, std::vector<Operand>& flat);
  static registry::Argument describe(const Operand& operand, Leaves& leaves);

 private:
  static void check(const std::shared_ptr<FunctionState>& state);
};

/// The operand as a value of `type`: a number is encoded, and a value must be compatible. `place` names it in
/// an error.
Value value_as(const Function& function, const Operand& operand, Type type, std::string_view place);

/// Value::to, for anything but a change of state space.
Value convert_number(const Value& value, Type type);

/// Whether the pointer leads into memory that each thread has a copy of: a local array, or a parameter block
/// that is no grid constant.
bool is_thread_private(const Value& pointer);
/// The alignment, up to 128, that the pointer's array and offset promise. Nothing where that depends on
/// values that only the running kernel has.
std::optional<std::size_t> alignment_of(const Value& pointer);

/// ".global", ".shared", …; nothing for a generic pointer. Throws if the value is no pointer.
std::string state_space(const Value& pointer);
/// The type under which ld, st, mov and selp move this one.
Type storage_type(Type type);

}  // namespace warpsmith::builder
