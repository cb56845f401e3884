// The one door through which an NVVM intrinsic enters a module, with the overlay applied, and the PTX version
// that a module has come to need.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "warpsmith/registry.h"

namespace llvm {
class IRBuilderBase;
class LLVMContext;
class Module;
class Type;
class Value;
}  // namespace llvm

namespace warpsmith::emit {

/// Throws Unsupported unless the target accepts `form`; raises the module's PTX version to the floor's.
void require_floor(llvm::Module& module, const Target& target, const Floor& floor, std::string_view form);
void require_ptx_version(llvm::Module& module, int version);
int required_ptx_version(const llvm::Module& module, const Target& target);

/// Throws Unsupported if no target has the intrinsic.
void require_selectable(const Intrinsic& record);

/// The type of a concrete token.
llvm::Type* type_of(llvm::LLVMContext& context, const TypeToken& token);

/// Binds the overload slots from the arguments, else from `result`, and checks types, immediates and the
/// floor.
llvm::Value* call_intrinsic(llvm::IRBuilderBase& builder, const Target& target, const Intrinsic& record,
                            llvm::ArrayRef<llvm::Value*> args, llvm::Type* result = nullptr);

}  // namespace warpsmith::emit
