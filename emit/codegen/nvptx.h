// From LLVM IR to PTX, and the one door through which an NVVM intrinsic enters a module.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>
#include <string>
#include <string_view>

#include "emit/codegen/nvptx_options.h"
#include "warpsmith/error.h"
#include "warpsmith/target.h"

namespace llvm {
class IRBuilderBase;
class LLVMContext;
class Module;
class Value;
}  // namespace llvm

namespace warpsmith::emit {

/// Registers NVPTX and the native target. Any thread may call it, any number of times.
void initialize_llvm();

std::unique_ptr<llvm::Module> make_nvptx_module(llvm::LLVMContext& context, std::string_view name);

/// Calls `intrinsic` as the implementation of the PTX form `spelling`, after checking its signature, its
/// attributes against the form's contract, and its floor against the target.
llvm::Value* call_checked(llvm::IRBuilderBase& builder, const Target& target, std::string_view spelling,
                          std::string_view intrinsic, llvm::ArrayRef<llvm::Value*> args);

/// LLVM gave up in the middle of a pass. The module and its context may be inconsistent, so their owner
/// should release them without destroying them.
class BackendAbort : public InternalError {
 public:
  using InternalError::InternalError;
};

/// Verifies, links and optimizes the module in place, and returns its text. Floating-point operations are
/// never contracted or flushed, and the PTX has the lowest version that serves.
std::string compile_nvptx(llvm::Module& module, const Target& target, const NvptxOptions& options = {});

}  // namespace warpsmith::emit
