// From LLVM IR to PTX.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "emit/codegen/nvptx_options.h"
#include "warpsmith/error.h"
#include "warpsmith/target.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace warpsmith::emit {

/// Registers NVPTX and the native target. Any thread may call it, any number of times.
void initialize_llvm();

std::unique_ptr<llvm::Module> make_nvptx_module(llvm::LLVMContext& context, std::string_view name);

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
